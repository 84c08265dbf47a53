find_package(glad REQUIRED GLOBAL)
find_package(glm REQUIRED GLOBAL)
# Dear ImGui ships stb_truetype, which is a header alone.
find_path(ORRERY_TRUETYPE_FOLDER imstb_truetype.h PATH_SUFFIXES imgui REQUIRED)
find_file(ORRERY_FONT IBMPlexSans-Regular.ttf PATHS ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH ENV CONDA_PREFIX /usr/share
          PATH_SUFFIXES fonts fonts/truetype/ibm-plex DOC "The TrueType font to compile in" REQUIRED)

orrery_library(render)
orrery_embed(orrery_render shader_files shaders/*)
orrery_embed(orrery_render font_files ${ORRERY_FONT})
target_include_directories(orrery_render SYSTEM PRIVATE ${ORRERY_TRUETYPE_FOLDER})
target_link_libraries(orrery_render PUBLIC Orrery::exec glad::glad PRIVATE glm::glm ${CMAKE_DL_LIBS})

if(WIN32)
  find_package(glfw3 REQUIRED GLOBAL)
  target_link_libraries(orrery_render PRIVATE glfw)
  set_source_files_properties(headless_context.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  find_package(OpenGL REQUIRED COMPONENTS EGL GLOBAL)
  target_link_libraries(orrery_render PRIVATE OpenGL::EGL)
  set_source_files_properties(headless_context_windows.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
