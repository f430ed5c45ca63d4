reprobox_tests(USES images_archive images_build images_client images_store tests_image_support)
target_link_options(tests_store PRIVATE -Wl,--wrap=fsync,--wrap=syncfs)
