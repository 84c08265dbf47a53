find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# Two programs share everything but the commands that need OpenGL: orrery-view has them in view/, and orrery
# hands them over in headless/.
orrery_folder_sources(shared)
list(FILTER shared EXCLUDE REGEX "/cli/(view|headless)/[^/]*$")
add_library(orrery_cli OBJECT ${shared})
target_link_libraries(orrery_cli PUBLIC Orrery::driver nlohmann_json::nlohmann_json Threads::Threads
                                 PRIVATE CLI11::CLI11 $<$<PLATFORM_ID:Windows>:reproc++>)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_VERSION="${PROJECT_VERSION}")

add_executable(orrery headless/hand_over.cpp)
target_link_libraries(orrery PRIVATE orrery_cli)

file(GLOB view_commands CONFIGURE_DEPENDS view/*.cpp)
if(ORRERY_WINDOW AND view_commands)
  add_executable(orrery-view ${view_commands})
  target_link_libraries(orrery-view PRIVATE orrery_cli $<TARGET_NAME_IF_EXISTS:Orrery::render>
                                            $<TARGET_NAME_IF_EXISTS:Orrery::ui>)
endif()
