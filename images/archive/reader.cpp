#include "images/archive/reader.hpp"

#include <archive.h>

#include "sandbox/base/interrupt.hpp"

namespace reprobox::images {

ArchiveReader::ArchiveReader(std::string name, Formats formats)
    : name_(std::move(name)),
      handle_(archive_read_new(), archive_read_free),
      utf8_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)),
      previous_locale_(::uselocale(utf8_)) {
  // One by one, since "all" would link ICU in and start outside programs.
  archive_read_support_filter_gzip(handle_.get());
  archive_read_support_filter_bzip2(handle_.get());
  archive_read_support_filter_xz(handle_.get());
  archive_read_support_filter_zstd(handle_.get());
  if (formats == Formats::raw) {
    archive_read_support_format_raw(handle_.get());
  } else {
    archive_read_support_format_tar(handle_.get());
    archive_read_support_format_zip(handle_.get());
    archive_read_support_format_ar(handle_.get());
  }
}

ArchiveReader::ArchiveReader(const fs::path& file, bool may_be_empty)
    : ArchiveReader(file.native(), Formats::archives) {
  if (may_be_empty) archive_read_support_format_empty(handle_.get());
  expect_success(archive_read_open_filename(handle_.get(), file.c_str(), buffer_.size()));
}

ArchiveReader::ArchiveReader(ArchiveReader& outer, bool whole)
    : ArchiveReader(outer.name_, whole ? Formats::raw : Formats::archives) {
  const auto refill = [](archive*, void* source, const void** bytes) -> la_ssize_t {
    auto& from = *static_cast<ArchiveReader*>(source);
    *bytes = from.buffer_.data();
    return archive_read_data(from.handle_.get(), from.buffer_.data(), from.buffer_.size());
  };
  expect_success(archive_read_open(handle_.get(), &outer, nullptr, refill, nullptr));
}

ArchiveReader::~ArchiveReader() {
  ::uselocale(previous_locale_);
  if (utf8_ != nullptr) ::freelocale(utf8_);
}

archive_entry* ArchiveReader::next() {
  interrupt::stop_if_asked();
  archive_entry* entry = nullptr;
  const int result = archive_read_next_header(handle_.get(), &entry);
  if (result == ARCHIVE_EOF) return nullptr;
  if (result != ARCHIVE_WARN) expect_success(result);  // a warning is about a name's encoding or an unknown attribute
  return entry;
}

std::string_view ArchiveReader::read() {
  const la_ssize_t count = archive_read_data(handle_.get(), buffer_.data(), buffer_.size());
  expect_success(count);
  return {buffer_.data(), static_cast<std::size_t>(count)};
}

Error ArchiveReader::fault(std::string_view reason) const {
  return {Fault::input, fmt::format("cannot unpack {}: {}", name_, reason),
          "It may be cut short, or not the kind of file that you meant. Get a fresh copy."};
}

void ArchiveReader::expect_success(long result) const {
  if (result >= 0) return;
  const char* reason = archive_error_string(handle_.get());
  throw fault(reason != nullptr ? reason : "it is damaged");
}

}  // namespace reprobox::images
