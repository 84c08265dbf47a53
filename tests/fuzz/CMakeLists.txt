# libFuzzer needs Clang: .ci/fuzz configures a build with ORRERY_FUZZ, and the sanitizers in its flags.
if(ORRERY_FUZZ)
  add_executable(fuzz_files fuzz_files.cpp ../io/made_files.cpp)
  target_link_options(fuzz_files PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_files OBJECT fuzz_files.cpp)
endif()
target_include_directories(fuzz_files PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_files PRIVATE Orrery::io)
