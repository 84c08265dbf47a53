orrery_tests(driver Orrery::driver)
