reprobox_module(USES images_apt images_client images_conda images_kernels images_manager images_pins images_pip
                     images_roots images_store images_vm sandbox_confine sandbox_launch)
