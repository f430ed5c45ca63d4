reprobox_tests(USES images_build runner_formats_bundle runner_formats_manifest runner_formats_record runner_formats_yaml
                    runner_intake_import runner_intake_locks runner_output_report runner_output_share)

# libFuzzer comes with clang, and feeds on the counters of a sanitizer build.
if(REPROBOX_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(fuzzer main.cpp readers.cpp)
  target_link_libraries(fuzzer PRIVATE runner_formats_bundle runner_intake_import runner_intake_locks
                                       runner_output_report)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
