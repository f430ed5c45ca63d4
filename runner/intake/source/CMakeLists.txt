reprobox_module(USES images_build images_manager runner_formats_bundle runner_formats_manifest runner_formats_record
                     runner_model runner_trial_executor sandbox_spec PACKAGES re2)
