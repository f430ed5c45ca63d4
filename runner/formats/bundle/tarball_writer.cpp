#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <zlib.h>

#include <array>

#include "runner/formats/bundle/tarball.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/interrupt.hpp"

namespace reprobox {

TarballWriter::TarballWriter(int fd)
    : gzip_(::gzdopen(check(::fcntl(fd, F_DUPFD_CLOEXEC, 0), "write the bundle"), "wb"), ::gzclose),
      tar_(archive_write_new(), archive_write_free) {
  const auto deflate = [](archive*, void* gzip, const void* bytes, std::size_t size) -> la_ssize_t {
    return ::gzfwrite(bytes, 1, size, static_cast<gzFile>(gzip)) == size ? static_cast<la_ssize_t>(size) : -1;
  };
  archive_write_set_format_pax_restricted(tar_.get());
  archive_write_set_bytes_per_block(tar_.get(), 0);
  expect_written(gzip_ && archive_write_open(tar_.get(), gzip_.get(), nullptr, deflate, nullptr) == ARCHIVE_OK);
}

void TarballWriter::expect_written(bool written) const {
  if (written) return;
  const char* reason = errno == 0 ? archive_error_string(tar_.get()) : nullptr;
  throw Error(
      Fault::machine,
      fmt::format("cannot write the bundle: {}", reason != nullptr ? reason : std::generic_category().message(errno)),
      "Check the free space.");
}

void TarballWriter::start_entry(const std::string& name, std::uint64_t size, mode_t mode, bool compress) {
  // Some tools warn about files from 1970, and zip cannot hold them.
  constexpr time_t new_year_2000 = 946'684'800;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | mode);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  archive_entry_set_mtime(entry.get(), new_year_2000, 0);
  errno = 0;
  expect_written(::gzsetparams(gzip_.get(), compress ? Z_DEFAULT_COMPRESSION : Z_NO_COMPRESSION, Z_DEFAULT_STRATEGY) ==
                 Z_OK);
  expect_written(archive_write_header(tar_.get(), entry.get()) == ARCHIVE_OK);
}

void TarballWriter::add_text(const std::string& name, std::string_view text) {
  start_entry(name, text.size(), 0644, true);
  expect_written(archive_write_data(tar_.get(), text.data(), text.size()) >= 0);
}

void TarballWriter::add_file(const std::string& name, const fs::path& file, mode_t mode, bool compress) {
  start_entry(name, fs::file_size(file), mode, compress);
  const Fd source = open_file(file, O_RDONLY);
  std::array<char, 65536> buffer;
  while (const std::size_t count = read_some(source.get(), buffer.data(), buffer.size())) {
    interrupt::stop_if_asked();
    expect_written(archive_write_data(tar_.get(), buffer.data(), count) >= 0);
  }
}

void TarballWriter::finish() {
  expect_written(archive_write_close(tar_.get()) == ARCHIVE_OK);
  expect_written(::gzclose(gzip_.release()) == Z_OK);
}

}  // namespace reprobox
