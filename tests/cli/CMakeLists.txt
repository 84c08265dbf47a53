# These tests start the real program, and send it signals.
if(UNIX)
  find_package(nlohmann_json REQUIRED)
  orrery_tests(cli Orrery::engine nlohmann_json::nlohmann_json)
  target_sources(test_cli PRIVATE ../io/made_files.cpp)
  add_dependencies(test_cli orrery)
  set_source_files_properties(program.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_PROGRAM="$<TARGET_FILE:orrery>")
endif()
