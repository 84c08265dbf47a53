if(NOT ORRERY_WINDOW)
  return()
endif()

orrery_tests(ui Orrery::ui)

# ImGui's GL back end unloads libOpenGL when it shuts down, but keeps its pointers for the next test case.
find_package(OpenGL COMPONENTS OpenGL)
if(TARGET OpenGL::OpenGL)
  target_link_libraries(test_ui PRIVATE -Wl,--push-state,--no-as-needed OpenGL::OpenGL -Wl,--pop-state)
endif()
