cotenant_module(planning PUBLIC cotenant::workloads)
