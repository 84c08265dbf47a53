orrery_folder_sources(sources)
add_library(orrery_test_support STATIC ${sources})
target_include_directories(orrery_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(orrery_test_support PUBLIC Orrery::exec Catch2::Catch2)
