orrery_library(io)
target_link_libraries(orrery_io PUBLIC Orrery::core)
