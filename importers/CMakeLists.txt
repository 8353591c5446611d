cotenant_module(importers PUBLIC cotenant::scenario
  PRIVATE ${SQLITE_ARCHIVE} ${ZLIB_ARCHIVE} ${CMAKE_DL_LIBS})
target_include_directories(cotenant_importers SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${DATE_INCLUDE_DIR})
