// What a side asks for, and what that was resolved to.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {

struct Request {
  std::string os;    // debian:bookworm, ubuntu:jammy, tar:FILE, oci:FILE, docker://REF or host
  std::string arch;  // Debian's name
  // By manager: "apt", "conda", "pip". Package files are already read into specs. Here and in `os`, a file from beside
  // the manifest is spelt store:SHA256/NAME.
  std::map<std::string, Strings> specs;
  std::string as_of;  // YYYY-MM-DD, or empty for today

  bool operator==(const Request&) const = default;
};

struct Package {
  std::string name;  // in the ecosystem's normal form
  std::string version;
  std::string build;
  std::string sha256;
  std::string file;  // relative to its archive or channel: never a host or a credential
  std::uint64_t size = 0;
  Strings depends;  // in the ecosystem's own syntax
  Json details;     // whatever else its manager needs; "build_with" holds the Packages that it is built with

  bool operator==(const Package&) const = default;
};

using Packages = std::vector<Package>;  // sorted by name

// One side of a lock: enough to build it again, byte for byte.
struct Pins {
  std::string os;
  std::string arch;
  Packages root;                             // the base system's packages, or an image's blobs
  std::map<std::string, Packages> packages;  // by manager; only what goes on top of the root

  bool operator==(const Pins&) const = default;
};

// For each kernel that a virtual machine may boot, the packages that it takes. See KernelRequest::key.
using KernelPins = std::map<std::string, Packages>;

struct Lock {
  Pins own;
  std::optional<Pins> baseline;  // absent where both sides ask for the same
  KernelPins kernels;
};

REPROBOX_DECLARE_JSON(Request);
REPROBOX_DECLARE_JSON(Package);
REPROBOX_DECLARE_JSON(Pins);
// Reading checks every name, path and hash, since locks come from strangers.
REPROBOX_DECLARE_JSON(Lock);

// Throws an input fault for a name, path or hash that could act as an option or leave its folder.
void check_pins(const Pins& pins);

// One hash of the packages' names and hashes, in order. A layer's recipe may use it if nothing else of a Package, which
// a stranger's lock can make up, shapes the layer.
std::string digest_of(const Packages& packages);

// The pins of the tools that build a source package.
Packages build_tools(const Package& package);
// What it asks of them, in the form of `depends`. Empty in a lock that does not say.
Strings build_needs(const Package& package);

// In the details of a source package that did not build when it was pinned. Its name, version and dependencies are then
// only what its files say, which may be little.
constexpr const char* unbuilt_key = "unbuilt";
bool is_unbuilt(const Package& package);

// The hashes of the store:SHA256/NAME files in a request, and of the package files of a side.
Strings local_files(const Request& request);
Strings package_files(const Pins& pins);
Strings package_files(const KernelPins& kernels);

}  // namespace reprobox::images
