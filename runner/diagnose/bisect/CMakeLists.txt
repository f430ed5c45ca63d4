reprobox_module(USES images_archive images_build images_mix runner_diagnose_refine runner_formats_record runner_model
                     runner_search runner_trial_evidence runner_trial_executor runner_trial_failure runner_trial_judge
                     PACKAGES re2)
