reprobox_tests(USES images_merge images_mix images_pins)
