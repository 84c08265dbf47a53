cmake_minimum_required(VERSION 3.20)
project(Cluster LANGUAGES CXX)

find_package(Orrery 1.0 REQUIRED)
add_executable(cluster cluster.cpp)
target_link_libraries(cluster PRIVATE Orrery::sim)
