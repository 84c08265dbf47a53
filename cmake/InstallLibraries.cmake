# Install script: copies the libraries that ListLibraries.cmake finds, and makes everything look for them by a
# relative path.

include(${CMAKE_CURRENT_LIST_DIR}/ListLibraries.cmake)
file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/orrery FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)

# A toolchain may put its own folder first on the path, so the path is replaced whole.
set(root $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
file(RPATH_SET FILE ${root}/lib/orrery/liborrery.so NEW_RPATH "$ORIGIN")
foreach(program IN LISTS programs)
  cmake_path(GET program FILENAME name)
  file(RPATH_SET FILE ${root}/bin/${name} NEW_RPATH "$ORIGIN/../lib/orrery")
endforeach()
