reprobox_tests(USES runner_cli tests_program)
add_dependencies(tests_cli reprobox)
