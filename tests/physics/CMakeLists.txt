orrery_tests(physics Orrery::sim Orrery::io Orrery::scenes)
# The brute-force reference is too slow unoptimised.
set_source_files_properties(compositions.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O2>)
