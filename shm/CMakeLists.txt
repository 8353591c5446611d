# Of scenario/ and serving/ it takes only plain types, so it need not wait for that library.
cotenant_module(shm PUBLIC cotenant::base)
