find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

orrery_folder_sources(sources)
nanobind_add_module(orrery_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(orrery_python PRIVATE Orrery::engine)
set_source_files_properties(src/module.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_VERSION="${PROJECT_VERSION}")

# The build folder holds a whole package, for PYTHONPATH=build/python.
set(package ${CMAKE_CURRENT_BINARY_DIR}/orrery)
set_target_properties(orrery_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/orrery orrery/*.py*)
foreach(name IN LISTS files)
  configure_file(orrery/${name} ${package}/${name} COPYONLY)
endforeach()

# Pictures come from the program, so that the module links no OpenGL.
set(viewer "")
if(TARGET orrery-view)
  set(viewer $<TARGET_FILE:orrery-view>)
  add_dependencies(orrery_python orrery-view)
  file(MAKE_DIRECTORY ${package}/bin)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/orrery-view ${package}/bin/orrery-view SYMBOLIC RESULT ignored)
endif()

if(SKBUILD)
  install(TARGETS orrery_python LIBRARY DESTINATION orrery)
  install(PROGRAMS ${viewer} DESTINATION orrery/bin)
  if(ORRERY_BUNDLE AND LINUX)
    find_program(PATCHELF patchelf REQUIRED)
    install(CODE "set(programs [[${viewer}]])
                  set(module [[$<TARGET_FILE:orrery_python>]])
                  set(patchelf [[${PATCHELF}]])")
    install(SCRIPT BundleLibraries.cmake)
  endif()
endif()
