find_package(Catch2 3 REQUIRED)
include(Catch)

# Tests spend their time in the libraries, so they are compiled for a quick build.
if(NOT MSVC)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

add_subdirectory(support)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
