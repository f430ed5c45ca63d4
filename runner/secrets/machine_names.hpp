// Home paths and host names, each with a stand-in. The same one is used everywhere, so paths that met still meet.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runner/secrets/replacement.hpp"

namespace reprobox {

class MachineNames {
 public:
  // This user's home and this machine's name.
  void add_this_machine();
  // /root, localhost and the like name nobody, and are ignored.
  void add_home(std::string path);
  void add_host(const std::string& name);
  // Every /home/NAME in the text.
  void add_homes_in(std::string_view text);

  std::vector<Replacement> find(std::string_view text) const;

 private:
  std::map<std::string, std::string> homes_;
  std::map<std::string, std::string> hosts_;
};

}  // namespace reprobox
