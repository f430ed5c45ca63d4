reprobox_module(USES runner_model)
