#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>

#include "runner/formats/bundle/tarball.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox {
namespace {

constexpr std::size_t longest_entry_name = 512;

// Empty for a plain file or folder with a harmless name.
std::string objection_to(archive_entry* entry, const std::string& name) {
  if (name.starts_with('/')) return "has an absolute name";
  if (std::ranges::count(split(name, "/"), "..") > 0) return "leads out of the bundle";
  if (name.size() > longest_entry_name) return "has too long a name";
  const auto type = archive_entry_filetype(entry);
  if (type == AE_IFLNK || archive_entry_hardlink(entry) != nullptr) return "is a link";
  return type == AE_IFREG || type == AE_IFDIR ? "" : "is a device or a pipe";
}

}  // namespace

TarballReader::TarballReader(const fs::path& file)
    : file_(file),
      input_(64 * kibibyte),
      output_(64 * kibibyte),
      gzip_(::gzopen(file.c_str(), "rbe"), ::gzclose),
      tar_(archive_read_new(), archive_read_free) {
  if (!gzip_)
    throw Error(Fault::input, fmt::format("cannot read {}: {}", file.native(), std::generic_category().message(errno)));
  const auto inflate = [](archive*, void* source, const void** bytes) -> la_ssize_t {
    auto* reader = static_cast<TarballReader*>(source);
    *bytes = reader->input_.data();
    return reader->refill();
  };
  archive_read_support_format_tar(tar_.get());
  expect_success(archive_read_open(tar_.get(), this, nullptr, inflate, nullptr));
}

// Called from C, so it notes the damage and does not throw.
long TarballReader::refill() {
  const int count = ::gzread(gzip_.get(), input_.data(), input_.size());
  int status = Z_OK;
  ::gzerror(gzip_.get(), &status);
  if (status != Z_OK) damage_ = status == Z_BUF_ERROR ? "it is cut short" : "its compressed data is damaged";
  inflated_ += std::max(count, 0);
  // Headers and padding take a little more than the files.
  if (inflated_ > declared_ + entries_ * 4 * kibibyte + 16 * mebibyte) damage_ = "it holds more data than it declares";
  return damage_.empty() ? count : -1;
}

void TarballReader::claim_bytes(std::uint64_t count) {
  if (count > most_unpacked_bytes - declared_) {
    throw Error(Fault::input,
                fmt::format("{} is too large: it unpacks to more than the limit of {}", file_.native(),
                            format_size(most_unpacked_bytes)),
                "Ask for a bundle without the large files, which `mounts` can supply.");
  }
  size_ = count;
  declared_ += count;
  if (++entries_ > most_tar_entries) throw fault(fmt::format("it holds more than {} files", most_tar_entries));
}

std::optional<std::string> TarballReader::next() {
  for (archive_entry* entry = nullptr;;) {
    interrupt::stop_if_asked();
    const int result = archive_read_next_header(tar_.get(), &entry);
    if (result == ARCHIVE_EOF) break;
    if (result != ARCHIVE_WARN) expect_success(result);  // a warning is about a name's encoding or an attribute
    const char* raw_name = archive_entry_pathname(entry);
    const std::string name = raw_name != nullptr ? raw_name : "";
    if (const std::string objection = objection_to(entry, name); !objection.empty()) {
      throw fault(fmt::format("`{}` {}", printable_line(name, 120), objection));
    }
    claim_bytes(static_cast<std::uint64_t>(archive_entry_size(entry)));
    if (archive_entry_filetype(entry) == AE_IFREG) return fs::path(name).lexically_normal();
  }
  for (long count = 1; count > 0;) expect_success(count = refill());  // the checksum comes last
  return std::nullopt;
}

void TarballReader::read(const std::function<void(std::string_view)>& take) {
  while (const la_ssize_t count = archive_read_data(tar_.get(), output_.data(), output_.size())) {
    expect_success(count);
    interrupt::stop_if_asked();
    take({output_.data(), static_cast<std::size_t>(count)});
  }
}

Error TarballReader::fault(std::string_view reason) const {
  return {Fault::input, fmt::format("{} is not a sound bundle: {}", file_.native(), reason),
          "Get a fresh copy, as `reprobox pack` wrote it."};
}

void TarballReader::expect_success(long result) const {
  if (result >= 0) return;
  const char* reason = archive_error_string(tar_.get());
  throw fault(!damage_.empty()
                  ? damage_
                  : fmt::format("it is cut short or damaged ({})", reason != nullptr ? reason : "no tar data"));
}

}  // namespace reprobox
