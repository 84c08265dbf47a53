orrery_tests(physics Orrery::sim Orrery::io Orrery::scenes)
