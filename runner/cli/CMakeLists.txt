reprobox_module(USES runner_intake_capture runner_output_export runner_intake_import runner_diagnose_jobs runner_output_report runner_output_share
                     runner_output_terminal)
set_source_files_properties(parse_arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
reprobox_embed(runner_cli first_manifest "${PROJECT_SOURCE_DIR}/manifests/first.yaml")
reprobox_embed(runner_cli manifest_schema "${PROJECT_SOURCE_DIR}/manifests/manifest.schema.json")

add_executable(reprobox main.cpp)
target_link_libraries(reprobox PRIVATE runner_cli)
set_target_properties(reprobox PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
