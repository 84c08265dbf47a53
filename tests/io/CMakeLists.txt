orrery_tests(io Orrery::io)
