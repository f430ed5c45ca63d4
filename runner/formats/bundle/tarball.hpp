// A .tar.gz of plain files. zlib does the gzip part, because libarchive checks neither its checksum nor its end.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/base/units.hpp"

struct archive;
struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace reprobox {

using GzipFile = std::unique_ptr<gzFile_s, int (*)(gzFile_s*)>;
using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

// Writes no time, owner or other trace of this machine.
class TarballWriter {
 public:
  explicit TarballWriter(int fd);

  void add_text(const std::string& name, std::string_view text);
  void add_file(const std::string& name, const fs::path& file, mode_t mode, bool compress);
  void finish();

 private:
  void start_entry(const std::string& name, std::uint64_t size, mode_t mode, bool compress);
  void expect_written(bool written) const;

  GzipFile gzip_;
  ArchiveHandle tar_;
};

// What the files of one tarball may add up to, and how many there may be.
constexpr std::uint64_t most_unpacked_bytes = 32 * gibibyte;
constexpr std::size_t most_tar_entries = 250'000;

// Reads a stranger's tarball, gzipped or not, and writes nothing. Damage, links, devices, names that lead elsewhere and
// sizes past the limit are input faults. A size is judged as its header declares it, before the file is read.
class TarballReader {
 public:
  explicit TarballReader(const fs::path& file);

  // The next file's name without any "./". Nothing once the whole tarball has proved sound.
  std::optional<std::string> next();
  std::uint64_t size() const { return size_; }
  // Hands over the current file piece by piece.
  void read(const std::function<void(std::string_view)>& take);

  Error fault(std::string_view reason) const;

 private:
  long refill();
  void expect_success(long result) const;
  void claim_bytes(std::uint64_t count);

  fs::path file_;
  std::uint64_t size_ = 0;
  std::uint64_t declared_ = 0;
  std::uint64_t inflated_ = 0;
  std::size_t entries_ = 0;
  std::string damage_;
  std::vector<char> input_;
  std::vector<char> output_;
  GzipFile gzip_;
  ArchiveHandle tar_;
};

}  // namespace reprobox
