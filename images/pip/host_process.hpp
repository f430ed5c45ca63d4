// A running host_main.py. It stays for further questions, since loading pip takes longer than most answers.
#pragma once

#include <optional>

#include "images/client/child.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::images::pip {

// Writes the host_*.py scripts into an empty folder.
void write_host_scripts(const fs::path& folder);

// One thread at a time may use it, and none after it has thrown.
class HostProcess {
 public:
  explicit HostProcess(fs::path scripts) : scripts_(std::move(scripts)) {}

  Json ask(const Json& question);

 private:
  // Nothing if this Python has no pip that will do.
  std::optional<Json> exchange(const Json& question);

  fs::path scripts_;
  std::optional<Child> child_;
};

}  // namespace reprobox::images::pip
