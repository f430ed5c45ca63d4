# Every folder with a CMakeLists.txt under sandbox/, images/, runner/ and tests/ is one target, named after its path.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include("${CMAKE_CURRENT_LIST_DIR}/layers.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/join.cmake")

function(reprobox_add_modules)
  foreach(group IN LISTS ARGN)
    set(top "${PROJECT_SOURCE_DIR}/${group}")
    file(GLOB lists CONFIGURE_DEPENDS "${top}/*/CMakeLists.txt" "${top}/*/*/CMakeLists.txt")
    # The folders that own a precompiled header must come before those that reuse it.
    set(first ${lists})
    list(FILTER first INCLUDE REGEX "/(sandbox/base|tests/support)/CMakeLists.txt$")
    list(PREPEND lists ${first})
    list(REMOVE_DUPLICATES lists)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory("${folder}")
    endforeach()
  endforeach()
endfunction()

# Sets `module_path` (runner/search), `module` (runner_search) and `sources` for the current folder.
macro(reprobox_describe_folder)
  file(RELATIVE_PATH module_path "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(REPLACE "/" "_" module "${module_path}")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
endmacro()

# Makes the build of `target` fail if this folder includes a header of any module but its own and those given.
function(reprobox_check_includes target)
  add_custom_command(TARGET ${target} PRE_LINK VERBATIM
                     COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}" "-DALLOWED=${target};${ARGN}"
                             -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake")
endfunction()

function(reprobox_link target)
  cmake_parse_arguments(arg "" "" "USES;PACKAGES" ${ARGN})
  set(modules ${arg_USES})
  list(FILTER modules EXCLUDE REGEX "::")
  reprobox_check_uses(${target} ${modules})
  if(target MATCHES "^tests_")
    list(APPEND modules tests_support)
  endif()
  reprobox_check_includes(${target} sandbox_base ${modules})
  target_link_libraries(${target} PUBLIC ${arg_USES})
  foreach(package IN LISTS arg_PACKAGES)
    pkg_check_modules(${package} REQUIRED QUIET ${package})
    target_include_directories(${target} SYSTEM PRIVATE ${${package}_INCLUDE_DIRS})
    target_link_libraries(${target} PRIVATE ${${package}_STATIC_LDFLAGS})
  endforeach()
endfunction()

# reprobox_module(USES targets... PACKAGES pkg-config-names...)
function(reprobox_module)
  reprobox_describe_folder()
  add_library(${module} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY reprobox_modules ${module})
  target_include_directories(${module} PUBLIC "${PROJECT_SOURCE_DIR}")
  if(NOT module STREQUAL "sandbox_base")
    target_link_libraries(${module} PUBLIC sandbox_base)
    if(NOT module MATCHES "^tests_")
      target_precompile_headers(${module} REUSE_FROM sandbox_base)
    endif()
  endif()
  reprobox_link(${module} ${ARGN})
endfunction()

# reprobox_tests(USES targets... PACKAGES pkg-config-names...)
function(reprobox_tests)
  reprobox_describe_folder()
  add_executable(${module} ${sources})
  target_link_libraries(${module} PRIVATE tests_support)
  target_precompile_headers(${module} REUSE_FROM tests_support)
  reprobox_link(${module} ${ARGN})
  include(GoogleTest)
  gtest_discover_tests(${module} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${module} TIMEOUT 1200)
endfunction()

# reprobox_embed(target function file): defines `std::string_view reprobox::embedded::function()` as the file's bytes.
function(reprobox_embed target function file)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <string_view>
asm(".pushsection .rodata\n@function@_begin: .incbin \"@file@\"\n@function@_end:\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char @function@_begin[], @function@_end[];
namespace reprobox::embedded {
std::string_view @function@() { return {@function@_begin, @function@_end}; }
}
]])
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${file}" SKIP_UNITY_BUILD_INCLUSION ON
                                                     SKIP_PRECOMPILE_HEADERS ON)
endfunction()
