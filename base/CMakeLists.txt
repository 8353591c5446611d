cotenant_module(base PUBLIC Threads::Threads Boost::headers PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(fmt_instances.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(cotenant_base SYSTEM PUBLIC ${FMT_INCLUDE_DIR} PRIVATE ${SPDLOG_INCLUDE_DIR})
target_compile_definitions(cotenant_base PRIVATE SPDLOG_FMT_EXTERNAL COTENANT_VERSION="${PROJECT_VERSION}")
