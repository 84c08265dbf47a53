orrery_library(sim)
target_link_libraries(orrery_sim PUBLIC Orrery::exec PRIVATE hwy::hwy)
