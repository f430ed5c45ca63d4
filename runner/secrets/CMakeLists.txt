reprobox_module(PACKAGES re2 libcrypto)
