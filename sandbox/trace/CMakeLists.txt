reprobox_module(USES sandbox_spec PACKAGES libdw libseccomp)
# Nothing of ours calls elfutils_gap.cpp, and the linker would pass over it before it comes to libdw.
target_link_options(sandbox_trace INTERFACE LINKER:--undefined=eu_tsearch)
