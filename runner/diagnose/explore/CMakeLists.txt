reprobox_module(USES runner_diagnose_bisect runner_output_terminal PACKAGES re2)
reprobox_embed(runner_diagnose_explore catalogue "${PROJECT_SOURCE_DIR}/manifests/catalogue.yaml")
