orrery_tests(render Orrery::render Orrery::sim Orrery::scenes)
