cotenant_program(recording_page SOURCES recording_page.cpp LINK cotenant::page cotenant::orchestrator cotenant::test_support)

# These need `npm ci` and Chromium, which scripts/test installs.
file(GLOB suites CONFIGURE_DEPENDS *.test.js)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME page.${name} COMMAND node --test --test-reporter=spec ${suite} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(page.${name} PROPERTIES LABELS page TIMEOUT 900 ENVIRONMENT COTENANT_BUILT=$<TARGET_FILE:cotenant>)
endforeach()
