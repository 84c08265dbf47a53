find_package(reproc++ REQUIRED GLOBAL)

orrery_library(media)
target_link_libraries(orrery_media PUBLIC Orrery::io Orrery::scenes PRIVATE reproc++)
