reprobox_module(PACKAGES re2)
