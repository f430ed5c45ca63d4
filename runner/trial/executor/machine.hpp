// From a side's `machine` to a kernel and a sandbox::Machine.
#pragma once

#include "images/build/builder.hpp"
#include "images/kernels/request.hpp"
#include "runner/model/trial.hpp"

namespace reprobox {

images::KernelRequest kernel_request(const Trial& trial);

// With the trial's kernel, which it gets if the store lacks it, and sysctls. Memory and cores are left to their
// Settings.
sandbox::Machine machine_of(images::Builder& builder, const Trial& trial);

// Where a setup runs: on the good side's kernel and with no other setting, so that both sides share what it makes.
// Nothing if it needs what only this host's sandbox has, which is a network or another architecture.
std::optional<sandbox::Machine> machine_for_setup(images::Builder& builder, const Manifest& manifest,
                                                  const Trial& trial);

// Pins the kernel of each side, and of each mix of the two, unless it is `locked`, and chooses where packages are
// installed. A manifest that no virtual machine can run is an input fault. One without a machine gets no kernel.
images::KernelPins prepare_machines(images::Builder& builder, const Manifest& manifest,
                                    const images::KernelPins& locked);
// Gets their files into the store.
void fetch_kernels(images::Builder& builder, const Manifest& manifest, const images::Lock& lock);

// On a host both sides have one kernel. A manifest that is moved into a virtual machine and sets nothing of it keeps
// one too, or a difference in `os` would bring another kernel with it.
void keep_one_kernel(Manifest& manifest);

}  // namespace reprobox
