find_package(hwy REQUIRED GLOBAL)

orrery_library(exec)
target_link_libraries(orrery_exec PUBLIC Orrery::core PRIVATE TBB::tbb hwy::hwy hwy::hwy_contrib)
target_compile_definitions(orrery_exec PUBLIC ORRERY_BUILT_WITH_CUDA=$<BOOL:${ORRERY_CUDA}>)
if(ORRERY_CUDA)
  target_link_libraries(orrery_exec PRIVATE CUDA::cudart_static)
endif()
