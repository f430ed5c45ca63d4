// This machine's own files as the lowest layer.
//
// A user namespace may not look beneath the host's mounts, so overlayfs refuses / and every other folder with a mount
// in it. Those folders are redrawn as an outline in memory, and each of the largest folders without one gets an overlay
// of its own. Through an overlay nothing is written to the host, and its sockets and pipes lead nowhere.
#pragma once

#include <map>
#include <vector>

#include "sandbox/base/files.hpp"
#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

class HostRoot {
 public:
  // `layers` lie on the host's files, and writes go to `upper`. Adds the folders that it cannot show to `missing`.
  HostRoot(const Spec& spec, std::vector<fs::path> layers, fs::path upper, fs::path work,
           std::vector<Missing>& missing);

  // The lowest layer of the root's own overlay.
  static fs::path outline() { return "outline"; }

  void attach(const fs::path& root) const;

 private:
  void draw(const fs::path& folder, std::vector<Missing>& missing);
  void draw_entry(const fs::path& path, fs::file_status status, std::vector<Missing>& missing);
  void draw_file(const fs::path& file);
  bool needs_outline(const fs::path& folder) const;
  void overlay(const fs::path& folder);
  void open_for_writing(const fs::path& folder) const;

  std::vector<fs::path> layers_;
  fs::path upper_;
  fs::path work_;
  std::map<fs::path, std::string> mount_points_;
  std::vector<fs::path> overlays_;  // paths here are relative to /
  std::vector<fs::path> large_files_;
};

}  // namespace reprobox::sandbox
