if(NOT ORRERY_WINDOW)
  return()
endif()

orrery_tests(render Orrery::render Orrery::sim Orrery::scenes)
