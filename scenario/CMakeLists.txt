cotenant_module(scenario PUBLIC cotenant::timeline PRIVATE ${YAML_CPP_ARCHIVE} nlohmann_json::nlohmann_json)

file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/gpus/*.yaml)
cotenant_embed(cotenant_scenario profile_files ${profiles})
