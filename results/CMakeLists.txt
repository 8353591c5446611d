cotenant_module(results PUBLIC cotenant::planning nlohmann_json::nlohmann_json)
