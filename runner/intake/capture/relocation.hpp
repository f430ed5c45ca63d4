// Where this machine's folders lie in the sandbox. Two people's captures then differ only where it may matter.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "runner/intake/capture/inventory.hpp"

namespace reprobox::capture {

class Relocation {
 public:
  // The first move of a folder holds.
  void add(const std::string& from, const std::string& to);

  // Moves every path in a text, or a text that is a path.
  std::string operator()(std::string_view text) const;

  const auto& moves() const { return moves_; }

 private:
  std::map<std::string, std::string, std::greater<>> moves_;  // a folder comes after those in it
};

// The working folder goes to /work, or the folder above it if the command reaches loose files through "..".
// The home goes to /root.
Relocation move_own_folders(const Observation& seen, const Inventory& inventory);

// Whether a folder in the sandbox is where `pip install --user` puts packages.
inline bool is_user_site(const std::string& folder) { return folder.starts_with("/root/.local/lib/python"); }

// The same, and Python's and conda's folders go where the sandbox installs packages. A user site stays in the home.
Relocation move_environments(const Relocation& own, const Pythons& pythons);

}  // namespace reprobox::capture
