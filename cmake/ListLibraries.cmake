# For install scripts: sets `libraries` to those of `programs` and `library_file` that are not the system's.

if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${library_file} RESOLVED_DEPENDENCIES_VAR libraries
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
