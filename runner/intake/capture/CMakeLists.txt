reprobox_module(USES images_apt images_build images_pip runner_formats_manifest runner_formats_record
                     runner_formats_yaml runner_intake_import runner_model runner_secrets runner_trial_failure
                     sandbox_launch sandbox_spec PACKAGES libcrypto re2)
