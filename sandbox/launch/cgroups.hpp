// Limits on a whole process tree, where the host lets us make control groups.
#pragma once

#include <map>
#include <vector>

#include "sandbox/base/fd.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

class Cgroups {
 public:
  // Makes one for each limit that nothing cheaper enforces, which is usually none. Adds to `missing` those refused.
  Cgroups(const Spec& spec, std::vector<Missing>& missing);
  Cgroups(const Cgroups&) = delete;
  Cgroups& operator=(const Cgroups&) = delete;
  ~Cgroups();

  // A process joins by writing "0" to each.
  std::vector<int> entrances() const;

 private:
  struct Group {
    fs::path folder;
    Fd entrance;
  };

  // False if the host refuses, or this version of control groups has no such setting.
  bool set(const std::string& controller, std::string_view setting, std::uint64_t value);
  const fs::path& group_in(const fs::path& parent);

  std::map<fs::path, Group> groups_;  // by parent: version 1 has one for each controller, version 2 one for all
};

}  // namespace reprobox::sandbox
