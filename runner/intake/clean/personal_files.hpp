// The files that a user has and a clean side lacks, as far as runs of the command have touched them.
#pragma once

#include <optional>
#include <set>

#include "runner/intake/clean/checkout.hpp"
#include "runner/intake/clean/installations.hpp"
#include "runner/model/manifest.hpp"
#include "sandbox/spec/activity.hpp"

namespace reprobox::clean {

class PersonalFiles {
 public:
  // `home` and `folder`, the command's, are free of links. `home` may be empty.
  PersonalFiles(fs::path home, fs::path folder, const std::optional<Checkout>& checkout,
                const Installations& installations)
      : home_(std::move(home)), folder_(std::move(folder)), checkout_(checkout), installations_(installations) {}

  // Adds what a run opened, asked about or saw in a listing. `new_top` is where the checkout was in that run.
  void note(const sandbox::Activity& activity, const fs::path& new_top);
  // Gives both sides an entry for each. Only what HEAD has of an edited file is read.
  void fill(Manifest& manifest, images::Store& store);

  // Folders with too many entries to try, in which those that no run opened are on both sides.
  const std::set<fs::path>& crowded() const { return crowded_; }

 private:
  bool is_personal(const fs::path& path) const;
  fs::path follow(const fs::path& path);
  void note_listing(const fs::path& folder);
  std::set<fs::path> with_large_folders_whole() const;

  fs::path home_;
  fs::path folder_;
  const std::optional<Checkout>& checkout_;
  const Installations& installations_;
  std::set<fs::path> added_;                           // what a clean side lacks
  std::map<fs::path, std::optional<Json>> originals_;  // of the files of HEAD that may differ, once read
  std::set<fs::path> doubtful_;
  std::set<fs::path> crowded_;
};

}  // namespace reprobox::clean
