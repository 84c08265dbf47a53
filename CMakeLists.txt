cmake_minimum_required(VERSION 3.25)
project(Orrery VERSION 1.0.0 LANGUAGES C CXX)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(cuda_found ON)
else()
  set(cuda_found OFF)
endif()

option(ORRERY_CUDA "Build the CUDA solvers" ${cuda_found})
option(ORRERY_WINDOW "Build the window and the renderer" ON)
option(ORRERY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_PYTHON "Build the Python module" OFF)
option(ORRERY_BUNDLE "Install the libraries that are not the system's too" ON)

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src/core)
add_subdirectory(src/exec)
add_subdirectory(src/sim)

add_subdirectory(src/scenes)

add_subdirectory(src/io)

if(ORRERY_WINDOW)
  add_subdirectory(src/render)
endif()

add_subdirectory(src/media)
add_subdirectory(src/driver)

if(ORRERY_WINDOW)
  add_subdirectory(src/ui)
endif()

add_subdirectory(src/cli)

if(ORRERY_PYTHON)
  add_subdirectory(python)
endif()

# A Python wheel has its own layout.
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
# What ./run builds.
add_custom_target(orrery_programs)
foreach(target IN ITEMS orrery orrery-view orrery_shared)
  if(TARGET ${target})
    add_dependencies(orrery_programs ${target})
  endif()
endforeach()

if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools)
endif()
