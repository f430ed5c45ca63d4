# The shape that docs/architecture.md describes, checked while CMake configures.

# A module may use those of its own layer and of the layers before it.
set(reprobox_layers sandbox images runner_search runner_model runner_formats runner_secrets runner_trial runner_diagnose
                    runner_intake runner_output runner_cli tests)

# The search and the model are plain data and functions. They may link nothing but these, even through another module.
set(reprobox_plain_modules sandbox_base sandbox_spec images_pins runner_search runner_model)

function(reprobox_layer_of module result)
  set(index 0)
  foreach(layer IN LISTS reprobox_layers)
    if(module MATCHES "^${layer}(_|$)")
      set(${result} ${index} PARENT_SCOPE)
      return()
    endif()
    math(EXPR index "${index} + 1")
  endforeach()
  message(FATAL_ERROR "${module} is in none of the layers that sandbox/base/layers.cmake lists.")
endfunction()

# Records that `module` uses these modules, and stops at a use that points the wrong way or closes a cycle.
function(reprobox_check_uses module)
  reprobox_layer_of(${module} own)
  foreach(used IN LISTS ARGN)
    reprobox_layer_of(${used} other)
    if(other GREATER own)
      message(SEND_ERROR "${module} may not use ${used}, whose layer comes later. The order is: ${reprobox_layers}")
    elseif(module IN_LIST reprobox_plain_modules AND NOT used IN_LIST reprobox_plain_modules)
      message(SEND_ERROR "${module} may not use ${used}, but only these: ${reprobox_plain_modules}")
    endif()
  endforeach()
  set_property(GLOBAL PROPERTY reprobox_uses_of_${module} ${ARGN})

  set(waiting ${ARGN})
  set(seen "")
  while(waiting)
    list(POP_FRONT waiting reached)
    get_property(next GLOBAL PROPERTY reprobox_uses_of_${reached})
    if(module IN_LIST next)
      message(SEND_ERROR "${module} and ${reached} use each other, directly or through other modules.")
      return()
    elseif(NOT reached IN_LIST seen)
      list(APPEND seen ${reached})
      list(APPEND waiting ${next})
    endif()
  endwhile()
endfunction()
