orrery_tests(engine Orrery::engine)
