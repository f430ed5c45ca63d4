reprobox_tests(USES tests_image_support)
target_link_options(tests_store PRIVATE -Wl,--wrap=fsync,--wrap=syncfs)
