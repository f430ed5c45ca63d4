// A real conda channel in a folder, and a Builder that uses it through the real micromamba.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/image_support/workshop.hpp"

namespace reprobox::images::conda {

struct Member {
  std::string name;
  std::string content;
  bool is_link = false;
};

struct Recipe {
  std::string name;
  std::string version = "1";
  Strings depends;
  std::vector<Member> members;
  Json index = Json::object();  // laid over the package's entry
};

class DiskChannel : public testing::Test, protected tests::Workshop {
 protected:
  DiskChannel() : Workshop(tests::lasting_home(), {{"host", "network", "weak"}}) {}
  void SetUp() override;

  // Returns the package file.
  fs::path publish(const Recipe& recipe);
  // The next package starts a new index.
  void forget_published() { entries_.clear(); }
  std::string url() const { return "file://" + (folder.path() / "channel").string(); }

  // A request for these specs from this channel alone, on Debian.
  Request request_for(Strings specs) const;
  Pins solve(const Strings& specs) { return builder.resolve(request_for(specs)); }

  TemporaryFolder folder;

 private:
  std::map<std::string, Json> entries_;  // by platform
};

// "a=1 b=2"
std::string conda_versions(const Pins& pins);

}  // namespace reprobox::images::conda
