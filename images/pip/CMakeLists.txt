reprobox_module(USES images_archive images_client images_merge images_pins PACKAGES re2)
foreach(script host_files host_index host_main host_resolver inside_build inside_install inside_probe inside_remove)
  reprobox_embed(images_pip pip_${script} "${CMAKE_CURRENT_SOURCE_DIR}/${script}.py")
endforeach()
