reprobox_module(USES images_apt images_build images_kernels images_manager images_mix images_roots runner_formats_git
                     runner_formats_manifest runner_model runner_search runner_secrets runner_trial_executor
                     runner_trial_judge sandbox_spec)
# clang-tidy needs a flag of its own for dtl; see .ci/tidy.py.
set_source_files_properties(line_diff.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
