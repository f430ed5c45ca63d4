// Files that appear whole or not at all.
#pragma once

#include <sys/types.h>

#include "sandbox/base/fd.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox {

// Has no name while it is written, so a killed process leaves nothing. On a file system without O_TMPFILE, such as
// NFS, it has a hidden one, which the destructor removes.
class NewFile {
 public:
  // `folder` must exist, on the file system where the file is to end up.
  explicit NewFile(const fs::path& folder);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  // Open for reading and writing.
  int descriptor() const { return file_.get(); }

  // Gives it this name, in place of any file that has it.
  void publish(const fs::path& path, mode_t mode = 0644, Durability durability = Durability::lasting);

 private:
  Fd file_;
  fs::path draft_;  // empty while it has no name
};

// Returns once the names in `folder` would survive a power cut.
void sync_folder(const fs::path& folder);

// The same for all that was written to the file system of `path`. For a tree it is far quicker than file by file.
void sync_file_system(const fs::path& path);

// Like fs::create_directories, and the new folders survive a power cut.
void create_lasting_folders(const fs::path& folder);

}  // namespace reprobox
