reprobox_module(USES images_build images_client runner_diagnose_bisect runner_diagnose_jobs runner_formats_bundle
                     runner_formats_manifest runner_formats_record runner_formats_yaml runner_intake_capture
                     runner_intake_clean runner_intake_import runner_intake_project runner_intake_source runner_model
                     runner_output_export runner_output_report runner_output_share runner_output_terminal runner_secrets
                     runner_trial_executor runner_trial_failure runner_trial_slurm sandbox_launch)
# CLI11 is large and runs once, so optimising it would only lengthen the build.
set_source_files_properties(parse_arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                           COMPILE_OPTIONS $<$<CONFIG:Release>:-Og>)
reprobox_embed(runner_cli first_manifest "${PROJECT_SOURCE_DIR}/manifests/first.yaml")
reprobox_embed(runner_cli manifest_schema "${PROJECT_SOURCE_DIR}/manifests/manifest.schema.json")

add_executable(reprobox main.cpp)
target_link_libraries(reprobox PRIVATE runner_cli)
set_target_properties(reprobox PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
