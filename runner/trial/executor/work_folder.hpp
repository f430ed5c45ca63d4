// A project's folder on this machine, which stands for /work.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "images/store/store.hpp"
#include "runner/model/manifest.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

// What puts one `file:` entry at `target`.
sandbox::Placement placement_of(const std::string& target, const Json& file, const images::Store& store);
// Text that changes whenever the file does.
std::string file_state(const fs::path& path);

// Any thread may use it.
class WorkFolder {
 public:
  WorkFolder(const Manifest& manifest, const images::Store& store);

  const fs::path& path() const { return folder_; }
  // What fills an empty folder of that name with the environment's files.
  std::vector<sandbox::Placement> all_files(const Environment& environment) const;
  // What turns the folder as it is now into the environment's. Files that neither side names, such as those that git
  // ignores, stay.
  std::vector<sandbox::Placement> changes_for(const Environment& environment);

 private:
  fs::path real_path(const std::string& target) const;
  bool is_in_place(const fs::path& path, const Json& file);

  fs::path folder_;
  const images::Store& store_;
  std::set<std::string> named_;  // by either side
  std::mutex mutex_;
  std::map<std::string, std::string> hashes_;  // by file_state
};

}  // namespace reprobox
