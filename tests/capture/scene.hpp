// A made-up home with a project in it, and a command that is said to have used some of its files.
#pragma once

#include "runner/intake/capture/capture.hpp"
#include "tests/support/support.hpp"

namespace reprobox::capture {

class Scene : public testing::Test {
 protected:
  Scene();

  // Names start at the home.
  std::string at(const std::string& name) const { return home_ / name; }
  void put(const std::string& name, const std::string& content = "x", mode_t mode = 0644) const;
  void link(const std::string& name, const std::string& target) const;
  void read(const std::string& name) { seen_.activity.used.insert(at(name)); }
  void put_and_read(const std::string& name, const std::string& content = "x", mode_t mode = 0644);
  void install_wheel(const std::string& site, const std::string& name, const std::string& version,
                     const std::string& metadata = "") const;

  // Offline, so that every version stays as it is.
  Draft draft() const;

  Observation seen_;
  Choices choices_;

 private:
  TemporaryFolder folder_;
  fs::path home_ = fs::canonical(folder_.path()) / "alice";
};

}  // namespace reprobox::capture
