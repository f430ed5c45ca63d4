reprobox_module(USES sandbox_spec)
