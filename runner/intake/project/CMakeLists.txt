reprobox_module(USES images_archive images_build images_client images_mix images_pins images_pip images_store
                     runner_formats_git runner_formats_toml runner_formats_yaml runner_intake_import runner_intake_locks
                     runner_model runner_trial_executor PACKAGES re2)
foreach(script project_setup tools_backend)
  reprobox_embed(runner_intake_project ${script} "${CMAKE_CURRENT_SOURCE_DIR}/${script}.py")
endforeach()
