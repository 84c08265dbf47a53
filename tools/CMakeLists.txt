# Programs for developers. They are built with the tests, whose shapes they use, and are not installed.
add_executable(fit_opening_rule fit_opening_rule.cpp)
target_link_libraries(fit_opening_rule PRIVATE Orrery::sim orrery_test_support)
set_target_properties(fit_opening_rule PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
