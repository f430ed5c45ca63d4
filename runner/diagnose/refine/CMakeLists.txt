reprobox_module(USES images_apt images_build images_kernels images_manager images_mix images_roots runner_formats_git
                     runner_formats_manifest runner_model runner_search runner_secrets runner_trial_executor
                     runner_trial_judge sandbox_spec)
