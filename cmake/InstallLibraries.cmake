# Install script: copies the libraries of `programs` that are not the system's, and makes everything look for
# them by a relative path.

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/" CONFLICTING_DEPENDENCIES_PREFIX ambiguous)

# ImGui links SDL2, which opens SDL3 as it starts.
foreach(library IN LISTS libraries)
  cmake_path(REPLACE_FILENAME library libSDL3.so.0 OUTPUT_VARIABLE sdl3)
  if(library MATCHES "/libSDL2-" AND EXISTS ${sdl3})
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${sdl3} RESOLVED_DEPENDENCIES_VAR more
         POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/" CONFLICTING_DEPENDENCIES_PREFIX ambiguous)
    list(APPEND libraries ${sdl3} ${more})
  endif()
endforeach()

file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/orrery FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)

# A toolchain may put its own folder first on the path, so the path is replaced whole.
set(root $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
file(RPATH_SET FILE ${root}/lib/orrery/liborrery.so NEW_RPATH "$ORIGIN")
foreach(program IN LISTS programs)
  cmake_path(GET program FILENAME name)
  file(RPATH_SET FILE ${root}/bin/${name} NEW_RPATH "$ORIGIN/../lib/orrery")
endforeach()
