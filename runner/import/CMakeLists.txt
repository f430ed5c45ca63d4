reprobox_module(USES runner_manifest runner_redact PACKAGES re2)
