cotenant_module(workloads PUBLIC cotenant::sim cotenant::analysis cotenant::importers)
