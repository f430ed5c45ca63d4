// Which kernel a virtual machine is to boot, and how Debian names its kernels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/units.hpp"

namespace reprobox::images {

constexpr std::uint64_t usual_page_size = 4 * kibibyte;

struct KernelRequest {
  std::string kernel;  // debian:bookworm, a linux-image package's name, or store:SHA256/NAME.deb
  std::string arch;
  std::uint64_t page_size = usual_page_size;

  // As a lock files it: "debian:trixie arm64 16K".
  std::string key() const;
};

// The one spelling of a release or a package's name. Anything else is an input fault.
std::string read_kernel_name(const std::string& text);

// The kernel that goes with an `os`: its own if it is a Debian that has one new enough, and otherwise a near one.
std::string kernel_of_os(const std::string& os);

// One of the configurations in which Debian builds its kernel.
struct Flavour {
  std::string arch;
  std::uint64_t page_size;
  std::string name;
};

// The one that a release's kernel is taken from, for each architecture and page size.
const std::vector<Flavour>& flavours();

// "cloud-amd64" of linux-image-6.1.0-18-cloud-amd64. Nothing for a name without a full version, which only depends on
// the newest kernel.
std::optional<std::string> flavour_in(const std::string& package);

}  // namespace reprobox::images
