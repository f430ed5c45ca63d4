reprobox_module(USES images_archive images_client images_kernels images_store sandbox_confine sandbox_launch
                     sandbox_spec PACKAGES libarchive re2)
reprobox_embed(images_vm guest_init "${CMAKE_CURRENT_SOURCE_DIR}/init.sh")
