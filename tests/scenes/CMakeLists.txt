orrery_tests(scenes Orrery::scenes Orrery::sim TBB::tbb)
