find_package(Threads REQUIRED GLOBAL)

orrery_library(driver)
target_link_libraries(orrery_driver PUBLIC Orrery::sim Orrery::scenes Orrery::io Orrery::media Threads::Threads)
