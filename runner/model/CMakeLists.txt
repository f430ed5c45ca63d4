reprobox_module(USES images_pins runner_search sandbox_spec PACKAGES re2)
