find_package(fmt REQUIRED GLOBAL)
find_package(TBB REQUIRED GLOBAL)

orrery_library(core)
target_link_libraries(orrery_core PUBLIC fmt::fmt PRIVATE TBB::tbb)
