reprobox_module(USES sandbox_spec PACKAGES re2)
