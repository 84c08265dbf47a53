orrery_tests(core Orrery::core)
