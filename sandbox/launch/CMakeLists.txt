reprobox_module(USES sandbox_init PACKAGES re2)
