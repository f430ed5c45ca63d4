reprobox_module(USES runner_capture runner_export runner_import runner_investigate runner_report runner_share
                     runner_summary)
set_source_files_properties(parse_arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
reprobox_embed(runner_cli first_manifest "${PROJECT_SOURCE_DIR}/manifests/first.yaml")
reprobox_embed(runner_cli manifest_schema "${PROJECT_SOURCE_DIR}/manifests/manifest.schema.json")

add_executable(reprobox main.cpp)
target_link_libraries(reprobox PRIVATE runner_cli)
set_target_properties(reprobox PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
