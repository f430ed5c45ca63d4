reprobox_module(USES runner_output_share runner_diagnose_explore PACKAGES re2)
reprobox_embed(runner_output_report report_style "${CMAKE_CURRENT_SOURCE_DIR}/report.css")
