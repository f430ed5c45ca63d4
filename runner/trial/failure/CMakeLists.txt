reprobox_module(USES runner_model sandbox_spec PACKAGES re2 expat)
