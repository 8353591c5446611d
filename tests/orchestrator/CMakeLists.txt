cotenant_tests(cotenant::orchestrator)
