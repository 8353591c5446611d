# It needs neither the program nor the tests' support, so that a build for ThreadSanitizer is quick.
cotenant_program(shm_tests SOURCES shm_test.cpp LINK cotenant::shm GTest::gtest_main)
gtest_discover_tests(shm_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS shm TIMEOUT 900)
