file(GLOB sources CONFIGURE_DEPENDS *.cpp text/*.cpp)
cotenant_module(report SOURCES ${sources} PUBLIC cotenant::results)
add_subdirectory(page)
