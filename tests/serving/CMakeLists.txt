cotenant_tests(cotenant::serving)
