orrery_tests(sim Orrery::sim)
