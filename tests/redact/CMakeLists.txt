reprobox_tests(USES runner_secrets)
