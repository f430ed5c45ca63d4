reprobox_tests(USES images_client tests_program PACKAGES re2)
add_dependencies(tests_manual reprobox)
