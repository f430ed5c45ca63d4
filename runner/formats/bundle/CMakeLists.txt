reprobox_module(USES images_build images_pins images_store runner_formats_manifest runner_formats_record
                     runner_formats_yaml runner_model PACKAGES libarchive zlib)
