reprobox_module(PACKAGES yaml-cpp)
