# Install script: copies the libraries of `module` and `programs` that are not the system's into orrery/lib.
# A process loads each name once, and Python may already hold another libstdc++, libhdf5 or libcrypto, so the
# module's libraries get names of their own.

set(package $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/orrery)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/ListLibraries.cmake NO_POLICY_SCOPE)
file(GET_RUNTIME_DEPENDENCIES MODULES ${module} RESOLVED_DEPENDENCIES_VAR private_libraries
     POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/" CONFLICTING_DEPENDENCIES_PREFIX ambiguous)

set(renamings "")
foreach(library IN LISTS private_libraries)
  cmake_path(GET library FILENAME name)
  list(APPEND renamings --replace-needed ${name} orrery-${name})
endforeach()

function(patch file)
  execute_process(COMMAND ${patchelf} ${ARGN} ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(relink file path)
  if(renamings)
    patch(${file} ${renamings})
  endif()
  patch(${file} --force-rpath --set-rpath ${path})
endfunction()

file(MAKE_DIRECTORY ${package}/lib)
list(APPEND libraries ${private_libraries})
list(REMOVE_DUPLICATES libraries)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  list(FIND renamings ${name} position)
  if(position GREATER -1)
    set(name orrery-${name})
  endif()
  file(COPY_FILE ${library} ${package}/lib/${name})
  file(CHMOD ${package}/lib/${name} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  patch(${package}/lib/${name} --set-soname ${name})
  relink(${package}/lib/${name} $ORIGIN)
endforeach()

cmake_path(GET module FILENAME name)
relink(${package}/${name} $ORIGIN/lib)
foreach(program IN LISTS programs)
  cmake_path(GET program FILENAME name)
  relink(${package}/bin/${name} $ORIGIN/../lib)
endforeach()
