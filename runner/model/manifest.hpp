// A manifest once read: both sides in full, with the files beside it in the store.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "images/pins/pins.hpp"
#include "runner/model/environment.hpp"
#include "runner/model/expect.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox {

constexpr int manifest_format = 1;
constexpr std::string_view work_folder = "/work";

struct Side {
  images::Request request;
  Environment environment;

  bool operator==(const Side&) const = default;
};

struct HostMount {
  std::string host;  // as written: a relative path starts at the manifest's folder
  bool write = false;

  bool operator==(const HostMount&) const = default;
};

enum class Network { none, setup, always };

// The user's own names for the files that were copied in, by target and hash.
using FileNames = std::map<std::pair<DeltaId, std::string>, std::string>;

struct Manifest {
  std::string name;
  Side own;
  std::optional<Side> baseline;

  // These apply to every trial of both sides.
  Seconds timeout{60};
  Expect expect;
  std::map<std::string, HostMount> mounts;  // by target
  Network network = Network::none;
  bool in_vm = false;  // a virtual machine was asked for, though no side has a setting for it

  // Where it was read from. No document can set this, since it decides which host paths need a grant.
  fs::path folder;

  // Serves only for messages, and is no part of what the manifest means.
  FileNames file_names;

  bool operator==(const Manifest& other) const;
};

// The baseline or, without one, the same OS, packages, files and script with every setting at its default.
Side good_side(const Manifest& manifest);

// Whether its trials run in a virtual machine.
bool uses_machine(const Manifest& manifest);

// The hashes of the store's blobs that the manifest names, on either side.
Strings stored_files(const Manifest& manifest);

}  // namespace reprobox
