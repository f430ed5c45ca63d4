// A view of this machine's files in which writes succeed and never reach them.
//
// Each mounted file system is shown through an overlay. A user namespace may not look beneath the host's mounts, so
// there overlayfs refuses a folder that has a mount in it. Such a folder is drawn anew, entry by entry, and each of its
// folders is tried in turn. What overlayfs refuses altogether is shown read-only. So the view holds nothing of the host
// that can be written, whichever step fails.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sandbox/confine/copies.hpp"
#include "sandbox/confine/upper_folders.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

class HostView {
 public:
  // The current folder is scratch space. Writes go to the folder `writes`. `mounts` is from host_mounts().
  HostView(const Spec& spec, fs::path writes, std::map<fs::path, std::string> mounts, bool all_ids);

  // Shows this machine's `source`, which is free of links, on `target`, which exists. /proc, /sys and /dev stay empty.
  void show(const fs::path& source, const fs::path& target);
  // The same for a folder, with others that show through it, lowest first. Throws if overlayfs refuses them.
  void overlay(const fs::path& source, const fs::path& target, const Strings& beneath = {});

  // Throws if all that was shown is read-only because overlays cannot be mounted.
  void require_an_overlay() const;
  void add_what_is_missing(std::vector<Missing>& missing) const;

 private:
  void show_folder(const fs::path& source, const fs::path& target);
  void show_file(const fs::path& source, const fs::path& target);
  void show_if_possible(const fs::path& source, const fs::path& target);
  void hide_removed_folders(const fs::path& source, const fs::path& upper) const;
  void draw(const fs::path& source, const fs::path& target);
  void draw_entry(const fs::path& source, const fs::path& target);
  void show_read_only(const fs::path& source, const fs::path& target);
  bool is_copied(const fs::path& file);
  std::vector<fs::path> mounts_in(const fs::path& folder) const;
  std::vector<fs::path> known_entries(const fs::path& folder) const;
  fs::path new_name();

  fs::path command_folder_;
  fs::path writes_;
  std::vector<fs::path> removed_;  // what the placements take away
  std::map<fs::path, std::string> mounts_;
  UpperFolders uppers_;
  bool privileged_;
  std::size_t names_ = 0;
  std::size_t overlays_ = 0;
  TreeSize room_for_folders_;
  Strings read_only_;  // what the command could write on the host and cannot here
  Strings not_shown_;
};

}  // namespace reprobox::sandbox
