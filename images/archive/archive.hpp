// Unpacks strangers' archives with libarchive. Nothing is ever written outside the target folder.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "sandbox/base/files.hpp"

namespace reprobox::images {

struct Unpacking {
  // The archive is the first member of the file whose name starts with this, as "data.tar" in a .deb.
  std::string member;
  // As in an OCI layer, .wh.NAME removes NAME, and .wh..wh..opq what earlier archives left in its folder. Such an
  // archive may also have no bytes at all.
  bool whiteouts = false;
  // As with dpkg, a link to a folder stays where the archive has a folder.
  bool keep_folder_links = false;
  // More than this, each entry counted as at least 512 bytes, is an input fault.
  std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max();
};

// Tar (plain, gzip, bzip2, xz or zstd), zip or ar. Devices, owners and set-id bits are dropped. Names and links resolve
// as if `folder` were the root. A damaged archive, or a name with "..", is an input fault. Any thread may call it.
// Links are kept as they are, so whoever reads the folder afterwards must not follow them: see FolderAsRoot.
void unpack(const fs::path& archive, const fs::path& folder, const Unpacking& how = {});

// Copies an ar archive, such as a .deb, with each member NAME.tar.xz or the like turned into NAME.tar.
void decompress_members(const fs::path& archive, const fs::path& copy);

struct TarEntry {
  std::string name;
  fs::path source;  // a file, folder or link
  fs::perms mode;
};

// The same entries and contents always give the same bytes.
void pack_entries(const std::vector<TarEntry>& entries, const fs::path& archive);

// Writes a tar archive of a folder. The same names, contents and modes always give the same bytes.
void pack_folder(const fs::path& folder, const fs::path& archive);

}  // namespace reprobox::images
