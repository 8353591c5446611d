cotenant_tests(cotenant::importers cotenant::planning ${SQLITE_ARCHIVE} ${ZLIB_ARCHIVE})
