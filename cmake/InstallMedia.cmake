# cmake -DFROM=ENVIRONMENT -DTO=FOLDER -P InstallMedia.cmake
# Copies ffmpeg and Mesa with the libraries that they load. Those find each other by relative paths, so each
# keeps its place.
cmake_minimum_required(VERSION 3.25)

file(REAL_PATH ${FROM} FROM)
set(programs ${FROM}/bin/ffmpeg)
set(library_file ${FROM}/lib/libEGL_mesa.so.0)
set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
set(CMAKE_OBJDUMP $ENV{OBJDUMP})
include(${CMAKE_CURRENT_LIST_DIR}/ListLibraries.cmake)

file(REMOVE_RECURSE ${TO})
foreach(file IN LISTS programs library_file libraries ITEMS ${FROM}/share/glvnd/egl_vendor.d/50_mesa.json)
  cmake_path(NORMAL_PATH file)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${FROM})
  file(COPY ${file} DESTINATION ${TO}/${folder} FOLLOW_SYMLINK_CHAIN)
endforeach()
