# One folder is one target.

# The sources under the current folder. Files named no_cuda*.cpp stand in for the .cu files.
function(orrery_folder_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
  if(ORRERY_CUDA)
    list(FILTER sources EXCLUDE REGEX "/no_cuda[^/]*\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Builds the current folder as the library Orrery::NAME.
function(orrery_library name)
  orrery_folder_sources(sources)
  add_library(orrery_${name} STATIC ${sources})
  add_library(Orrery::${name} ALIAS orrery_${name})
  target_include_directories(orrery_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_compile_features(orrery_${name} PUBLIC cxx_std_20)
  # Only what reads files guides the fuzzer. Its counters would slow the tests that share its build.
  if(ORRERY_FUZZ AND name MATCHES "^(core|io)$")
    target_compile_options(orrery_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

# Builds the current folder as the Catch2 program test_NAME, linked to the libraries that follow.
function(orrery_tests name)
  orrery_folder_sources(sources)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE orrery_test_support Catch2::Catch2WithMain ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT ORRERY_TEST_DEVICE=cpu)
  catch_discover_tests(test_${name} TEST_SPEC "[gpu]" TEST_PREFIX "${name} on the GPU: " DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT ORRERY_TEST_DEVICE=gpu)
endfunction()

# Compiles the files that match the patterns (relative to the project's root) into TARGET, as
#   std::span<const orrery::EmbeddedFile> orrery::FUNCTION();
function(orrery_embed target function)
  set(patterns "")
  foreach(pattern IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH pattern BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    list(APPEND patterns ${pattern})
  endforeach()
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${files}"
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
