cotenant_tests(cotenant::results)
add_subdirectory(page_types)
add_dependencies(results_tests page_types)
