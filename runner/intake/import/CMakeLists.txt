reprobox_module(USES images_build images_pip runner_formats_manifest runner_formats_toml runner_model runner_secrets
                     runner_trial_failure sandbox_spec PACKAGES re2)
