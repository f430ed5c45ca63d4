// Pins the packages whose files were used, at versions that the archives still serve.
#pragma once

#include "images/build/builder.hpp"
#include "runner/intake/capture/draft.hpp"
#include "runner/intake/capture/inventory.hpp"

namespace reprobox::capture {

struct System {
  std::string os;      // the release of Debian or Ubuntu that it is or is made from, else debian:bookworm
  std::string name;    // as it calls itself
  bool exact = false;  // it is that release
};

System read_os_release(std::string_view text);

// Sets `os`, and gives the request with each used package's exact version.
images::Request pin_packages(const Inventory& inventory, Draft& draft);

// What became of the specs that no archive serves, by the spec that stands in for them.
using Marks = std::map<std::string, std::string>;

// A package of which no version is served becomes loose files.
Marks replace_unserved(images::Builder& builder, images::Request& request, Inventory& inventory, Draft& draft);

void write_packages(const images::Request& request, const Marks& marks, Draft& draft);

}  // namespace reprobox::capture
