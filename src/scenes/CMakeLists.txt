orrery_library(scenes)
target_link_libraries(orrery_scenes PUBLIC Orrery::core)
