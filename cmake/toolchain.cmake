set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Files of a folder instantiate the same templates; compiled together they take a third of the time.
option(CMAKE_UNITY_BUILD "Compile the files of each folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 30)
# -O3 compiles far longer, and nothing here runs faster for it.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Designated initialisers leave out the members whose defaults are wanted.
set(COTENANT_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
  # Both misfire inside libstdc++'s string and optional: GCC bugs 105329 and 80635.
  list(APPEND COTENANT_WARNINGS -Wno-restrict -Wno-maybe-uninitialized)
endif()
if(COTENANT_WERROR)
  list(APPEND COTENANT_WARNINGS -Werror)
endif()

if(COTENANT_SANITIZE)
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=${COTENANT_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
else()
  set(COTENANT_STATIC_RUNTIME -static-libstdc++ -static-libgcc)
endif()

set(COTENANT_HAS_CUDA OFF)
if(COTENANT_CUDA)
  # The toolkit's installers do not put nvcc on the PATH.
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES "90-real;75-virtual")
    endif()
    enable_language(CUDA)
    # CMake 3.25 does not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    find_package(CUDAToolkit REQUIRED)
    set(COTENANT_HAS_CUDA ON)
  endif()
endif()
message(STATUS "CUDA device: ${COTENANT_HAS_CUDA}")
