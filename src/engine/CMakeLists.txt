find_package(Threads REQUIRED GLOBAL)

orrery_library(engine)
target_link_libraries(orrery_engine PUBLIC Orrery::sim Orrery::scenes Orrery::io Threads::Threads)
