find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
cotenant_module(test_support SOURCES ${support_sources}
  PUBLIC cotenant::scenario GTest::gtest_main GTest::gmock nlohmann_json::nlohmann_json)
# Tests spend their time in the product, and compile three times as fast unoptimised.
target_compile_options(cotenant_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

# cotenant_tests(LIBRARY...): the program `FOLDER_tests`, from the .cpp files of this folder and the tests below it.
function(cotenant_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp */*_test.cpp)
  cotenant_program(${folder}_tests SOURCES ${sources} LINK cotenant::test_support ${ARGN})
  add_dependencies(${folder}_tests cotenant)
  gtest_discover_tests(${folder}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS ${folder} TIMEOUT 900)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
