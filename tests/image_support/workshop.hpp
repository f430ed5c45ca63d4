// A store, a launcher and a Builder, for tests that make roots and run commands in them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "images/build/builder.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {

struct Workshop {
  explicit Workshop(const fs::path& home, const images::Grants& grants = {}, bool offline = false);

  // Reads the os and the apt specs as a manifest's would be read.
  images::Request request(const std::string& os, const Strings& apt = {});
  images::Pins resolve(const std::string& os, const Strings& apt = {});
  // What the script prints. It must pass.
  std::string output(const images::Pins& pins, const std::string& script);
  std::string output(const images::Image& image, const std::string& script);

  images::Store store;
  sandbox::Launcher launcher;
  images::Builder builder;
};

// Runs a script on the host, in that folder. It must pass.
std::string shell(const fs::path& folder, const std::string& script);

// A forked copy of the test, killed if it is still running when the object goes.
class Forked {
 public:
  explicit Forked(const std::function<void()>& body);
  Forked(const Forked&) = delete;
  ~Forked() { kill(); }

  // Waits. True if the body neither threw nor failed a check.
  bool passed();
  void kill();

 private:
  pid_t id_;
};

// For the body of a Forked: gives it a file system of its own on `folder`, as "size=64k" or "ro" describes.
void mount_tmpfs(const fs::path& folder, const std::string& options);

std::size_t count_entries(const fs::path& folder);

}  // namespace reprobox::tests
