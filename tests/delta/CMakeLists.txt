reprobox_tests(USES runner_model)
