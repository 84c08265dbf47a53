find_package(tomlplusplus REQUIRED GLOBAL)

orrery_library(scenes)
orrery_embed(orrery_scenes embedded_scenes assets/scenes/*.toml)
target_link_libraries(orrery_scenes PUBLIC Orrery::core PRIVATE $<BUILD_INTERFACE:tomlplusplus::tomlplusplus>)
