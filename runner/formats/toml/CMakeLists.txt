# toml++ is used as headers alone, since distributions ship no static library of it.
find_path(TOMLPLUSPLUS_HEADERS toml++/toml.h REQUIRED)
reprobox_module()
target_include_directories(runner_formats_toml SYSTEM PRIVATE "${TOMLPLUSPLUS_HEADERS}")
