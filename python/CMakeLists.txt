find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

orrery_folder_sources(sources)
nanobind_add_module(orrery_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(orrery_python PRIVATE Orrery::driver)
set_source_files_properties(src/module.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_VERSION="${PROJECT_VERSION}")

set_target_properties(orrery_python PROPERTIES OUTPUT_NAME _core)

# `cmake --install BUILD --component python --prefix DIR` makes the package DIR/orrery, as a wheel holds it.
set(component COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS orrery_python LIBRARY DESTINATION orrery ${component})
install(DIRECTORY orrery DESTINATION . ${component} PATTERN __pycache__ EXCLUDE)

# Pictures come from the program, so that the module links no OpenGL.
set(viewer "")
if(TARGET orrery-view)
  set(viewer $<TARGET_FILE:orrery-view>)
  add_dependencies(orrery_python orrery-view)
  install(PROGRAMS ${viewer} DESTINATION orrery/bin ${component})
endif()

if(ORRERY_BUNDLE AND LINUX)
  cmake_path(GET Python_EXECUTABLE PARENT_PATH python_tools)
  find_program(PATCHELF patchelf HINTS ${python_tools} REQUIRED)
  install(CODE "set(programs [[${viewer}]])
                set(module [[$<TARGET_FILE:orrery_python>]])
                set(patchelf [[${PATCHELF}]])" ${component})
  install(SCRIPT BundleLibraries.cmake ${component})
endif()
