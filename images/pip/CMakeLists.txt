reprobox_module(USES images_archive images_client images_manager images_merge images_pins images_store PACKAGES re2)
foreach(script host_explain host_files host_finder host_index host_main host_metadata host_requirements host_resolver
               host_solve host_web inside_build inside_install inside_probe inside_remove)
  reprobox_embed(images_pip pip_${script} "${CMAKE_CURRENT_SOURCE_DIR}/${script}.py")
endforeach()
