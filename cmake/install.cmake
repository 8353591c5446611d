# `cmake --install` and the packages. A folder that builds more than a static library installs that itself.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# install_output(FILE DESTINATION ARGUMENT...): installs what `cotenant ARGUMENT...` prints.
function(install_output file destination)
  add_custom_command(OUTPUT ${generated}/${file} COMMAND cotenant ${ARGN} > ${generated}/${file} DEPENDS cotenant)
  add_custom_target(generate_${file} ALL DEPENDS ${generated}/${file})
  install(FILES ${generated}/${file} DESTINATION ${destination})
endfunction()

install(TARGETS cotenant DESTINATION bin)
install_output(cotenant.1 share/man/man1 manual)
install_output(cotenant share/bash-completion/completions completion bash)
install_output(_cotenant share/zsh/vendor-completions completion zsh)
install_output(cotenant.fish share/fish/vendor_completions.d completion fish)
install(DIRECTORY configs docs DESTINATION share/cotenant)
install(FILES README.md DESTINATION share/cotenant)
install(FILES LICENSE DESTINATION share/doc/cotenant RENAME copyright)
install(FILES third_party/README.md DESTINATION share/doc/cotenant RENAME third-party.md)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The cotenant developers")
set(CPACK_PACKAGE_VENDOR "The cotenant developers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME cotenant-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "Runs a YAML scenario as real processes on one NVIDIA GPU and shows how their contexts
interleave, or simulates it without a GPU. Real runs need the NVIDIA driver.")
# By its component's name, packing leaves alone the install_manifest.txt that `sudo cmake --install` gave to root.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
# The program needs only glibc, but none older than the one it was linked against.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc})")
include(CPack)
