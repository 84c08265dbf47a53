# `cmake --install` gives a tree that can be moved anywhere:
#   bin/              orrery and orrery-view
#   lib/orrery/       liborrery, and with ORRERY_BUNDLE every library that is not the system's
#   lib/cmake/Orrery  for find_package
#   include/orrery/   orrery.hpp and what it includes

include(CMakePackageConfigHelpers)

# One library with no dependency to find, so that a user's project needs nothing else.
add_library(orrery_shared SHARED)
foreach(folder core exec sim scenes io media driver)
  target_sources(orrery_shared PRIVATE $<TARGET_OBJECTS:orrery_${folder}>)
endforeach()
target_link_libraries(orrery_shared PRIVATE Orrery::driver)
target_compile_features(orrery_shared INTERFACE cxx_std_20)
target_compile_definitions(orrery_shared INTERFACE ORRERY_BUILT_WITH_CUDA=$<BOOL:${ORRERY_CUDA}>)
target_include_directories(orrery_shared INTERFACE $<INSTALL_INTERFACE:include/orrery>)
set_target_properties(orrery_shared PROPERTIES
  OUTPUT_NAME orrery EXPORT_NAME sim LINKER_LANGUAGE CXX WINDOWS_EXPORT_ALL_SYMBOLS ON)

set(programs orrery)
if(TARGET orrery-view)
  list(APPEND programs orrery-view)
  install(FILES packaging/orrery.desktop DESTINATION share/applications)
  install(FILES packaging/orrery.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/orrery")
set_target_properties(orrery_shared PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS ${programs} RUNTIME DESTINATION bin)
install(TARGETS orrery_shared EXPORT Orrery
        LIBRARY DESTINATION lib/orrery ARCHIVE DESTINATION lib/orrery RUNTIME DESTINATION bin)
install(FILES LICENSE CHANGELOG.md DESTINATION share/doc/orrery)
install(DIRECTORY docs/ DESTINATION share/doc/orrery FILES_MATCHING PATTERN *.md)

install(EXPORT Orrery NAMESPACE Orrery:: FILE OrreryTargets.cmake DESTINATION lib/cmake/Orrery)
configure_file(cmake/OrreryConfig.cmake.in OrreryConfig.cmake @ONLY)
write_basic_package_version_file(OrreryConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/OrreryConfig.cmake ${PROJECT_BINARY_DIR}/OrreryConfigVersion.cmake
        DESTINATION lib/cmake/Orrery)

install(CODE "set(sources [[${PROJECT_SOURCE_DIR}/src]])")
install(SCRIPT cmake/InstallHeaders.cmake)

if(ORRERY_BUNDLE AND LINUX)
  list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE program_files)
  install(CODE "set(programs [[${program_files}]])")
  install(CODE "set(library_file [[$<TARGET_FILE:orrery_shared>]])")
  install(SCRIPT cmake/InstallLibraries.cmake)
endif()
