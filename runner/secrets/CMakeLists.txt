reprobox_module(USES runner_formats_yaml PACKAGES re2 libcrypto)
reprobox_embed(runner_secrets secret_rules "${CMAKE_CURRENT_SOURCE_DIR}/rules.yaml")
