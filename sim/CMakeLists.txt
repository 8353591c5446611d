cotenant_module(sim PUBLIC cotenant::serving)
