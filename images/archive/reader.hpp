// One archive, open for reading, an entry at a time.
#pragma once

#include <array>
#include <clocale>
#include <memory>
#include <string>
#include <string_view>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"

struct archive;
struct archive_entry;

namespace reprobox::images {

class ArchiveReader {
 public:
  // With `may_be_empty`, no bytes are an archive of no entries.
  explicit ArchiveReader(const fs::path& file, bool may_be_empty = false);
  // The archive that is the current entry of `outer`. With `whole`, it is one entry: all its bytes, decompressed.
  ArchiveReader(ArchiveReader& outer, bool whole);
  ~ArchiveReader();

  // Null at the end.
  archive_entry* next();
  // The next piece of the current entry; empty at its end.
  std::string_view read();

  Error fault(std::string_view reason) const;

 private:
  enum class Formats { archives, raw };

  ArchiveReader(std::string name, Formats formats);
  void expect_success(long result) const;

  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
  // libarchive converts names to the thread's locale, and in the "C" locale loses those that are not ASCII.
  locale_t utf8_;
  locale_t previous_locale_;
  std::array<char, 65536> buffer_;
};

}  // namespace reprobox::images
