cotenant_tests(cotenant::workloads)
