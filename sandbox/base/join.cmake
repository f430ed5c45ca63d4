# Most of the compiler's time goes to headers and templates that every folder needs again. So a unity build compiles
# several layers as one file. Each module stays a target, with its checks and the sources that must stay apart.

# The layers that each file holds. The files are about equal in size.
set(reprobox_joined_layers "sandbox" "images" "runner_(search|model|formats|secrets)" "runner_(trial|diagnose)"
                           "runner_(intake|output|cli)")

function(reprobox_join_modules)
  get_property(modules GLOBAL PROPERTY reprobox_modules)
  add_library(joined STATIC)
  set_target_properties(joined PROPERTIES UNITY_BUILD_MODE GROUP)
  target_link_libraries(joined PRIVATE ${modules})
  set(number 0)
  foreach(layers IN LISTS reprobox_joined_layers)
    math(EXPR number "${number} + 1")
    foreach(module IN LISTS modules)
      if(module MATCHES "^${layers}_" OR module MATCHES "^${layers}$")
        reprobox_join_module(${module} part${number})
      endif()
    endforeach()
  endforeach()
endfunction()

function(reprobox_join_module module group)
  get_target_property(sources ${module} SOURCES)
  get_target_property(folder ${module} SOURCE_DIR)
  set(apart "")
  foreach(source IN LISTS sources)
    get_source_file_property(stays "${source}" TARGET_DIRECTORY ${module} SKIP_UNITY_BUILD_INCLUSION)
    if(stays)
      list(APPEND apart "${source}")
    else()
      target_sources(joined PRIVATE "${source}")
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()

  # A library needs a source. This one also has the folder's includes checked again when one of its files changes.
  set(empty "${PROJECT_BINARY_DIR}/joined/embedded_${module}.c")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  file(GLOB files "${folder}/*.[ch]pp")
  set_source_files_properties("${empty}" TARGET_DIRECTORY ${module}
                              PROPERTIES OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(${module} PROPERTIES SOURCES "${apart};${empty}")
  target_link_libraries(${module} PUBLIC joined)

  get_target_property(headers ${module} INCLUDE_DIRECTORIES)
  list(REMOVE_ITEM headers "${PROJECT_SOURCE_DIR}")
  target_include_directories(joined SYSTEM PRIVATE ${headers})
endfunction()
