cotenant_module(serving PUBLIC cotenant::scenario)
