reprobox_module(USES images_build images_client images_mix images_pins runner_diagnose_bisect runner_diagnose_explore
                     runner_formats_record runner_model runner_secrets runner_trial_evidence runner_trial_executor
                     runner_trial_failure runner_trial_judge runner_trial_slurm)
