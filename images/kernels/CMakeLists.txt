reprobox_module(USES images_apt images_archive images_client images_pins PACKAGES libarchive re2)
