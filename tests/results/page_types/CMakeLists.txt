cotenant_program(page_types SOURCES main.cpp LINK cotenant::results)
target_compile_options(page_types PRIVATE -O0)
