find_package(HDF5 1.10.7 REQUIRED COMPONENTS C GLOBAL)
find_package(PNG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)

orrery_library(io)
target_link_libraries(orrery_io PUBLIC Orrery::core PRIVATE HDF5::HDF5 PNG::PNG ZLIB::ZLIB)
