reprobox_module(USES images_archive images_client images_manager images_merge images_pins images_store PACKAGES re2
                     yaml-cpp)
