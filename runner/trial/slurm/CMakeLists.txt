reprobox_module(USES images_build images_client images_store runner_formats_manifest runner_formats_record runner_model
                     runner_trial_executor)
