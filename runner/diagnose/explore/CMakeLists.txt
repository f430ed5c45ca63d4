reprobox_module(USES images_build images_mix images_pins runner_diagnose_bisect runner_formats_manifest
                     runner_formats_record runner_formats_yaml runner_model runner_search runner_trial_evidence
                     runner_trial_executor runner_trial_failure runner_trial_judge sandbox_spec)
reprobox_embed(runner_diagnose_explore catalogue "${PROJECT_SOURCE_DIR}/manifests/catalogue.yaml")
