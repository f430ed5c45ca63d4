reprobox_module(USES images_build images_client images_kernels images_manager images_merge images_pins images_store
                     images_vm runner_formats_manifest runner_formats_record runner_model sandbox_spec)
