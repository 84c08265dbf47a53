find_package(glfw3 REQUIRED GLOBAL)
find_package(imgui REQUIRED GLOBAL)
find_library(IMPLOT_LIBRARY implot REQUIRED)

orrery_library(ui)
orrery_embed(orrery_ui thumbnail_files assets/thumbnails/*.png)
target_link_libraries(orrery_ui PUBLIC Orrery::driver Orrery::render imgui::imgui ${IMPLOT_LIBRARY} PRIVATE glfw)
target_compile_definitions(orrery_ui PUBLIC IMGUI_DEFINE_MATH_OPERATORS PRIVATE GLFW_INCLUDE_NONE)
