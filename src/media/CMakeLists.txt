orrery_library(media)
target_link_libraries(orrery_media PUBLIC Orrery::io Orrery::scenes)
