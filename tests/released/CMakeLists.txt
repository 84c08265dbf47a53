# Some of these start the real program, as those in cli do.
if(UNIX)
  find_package(nlohmann_json REQUIRED)
  orrery_tests(released Orrery::driver nlohmann_json::nlohmann_json reproc++)
  target_sources(test_released PRIVATE ../cli/program.cpp)
  add_dependencies(test_released orrery)
  target_compile_definitions(test_released PRIVATE ORRERY_PROGRAM="$<TARGET_FILE:orrery>"
                                                   ORRERY_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
