find_package(Threads REQUIRED GLOBAL)

orrery_library(engine)
target_link_libraries(orrery_engine PUBLIC Orrery::sim Orrery::scenes Threads::Threads
                                           $<TARGET_NAME_IF_EXISTS:Orrery::io>)
