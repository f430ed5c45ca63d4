reprobox_module(USES images_build images_manager images_pins images_store runner_formats_manifest runner_model
                     runner_output_share runner_output_terminal PACKAGES re2)
reprobox_embed(runner_output_report report_style "${CMAKE_CURRENT_SOURCE_DIR}/report.css")
