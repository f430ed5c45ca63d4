reprobox_module(USES images_archive images_client images_merge images_pins PACKAGES re2 yaml-cpp)
