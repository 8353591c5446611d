cotenant_module(deploy PUBLIC cotenant::results PRIVATE ${YAML_CPP_ARCHIVE})
