reprobox_module(USES images_build images_kernels images_pins images_store runner_formats_git runner_formats_yaml
                     runner_model sandbox_confine sandbox_spec PACKAGES re2)
