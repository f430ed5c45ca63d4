// What writes archives.
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "images/archive/archive.hpp"
#include "images/archive/reader.hpp"
#include "sandbox/base/fd.hpp"

namespace reprobox::images {
namespace {

// libarchive's writer must know a member's size before its content, so this header is written afterwards, by hand.
std::string ar_header(std::string_view name, std::uint64_t size) {
  return fmt::format("{:<16.16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", name, 0, 0, 0, 100644, size);
}

std::uint64_t copy_entry(ArchiveReader& reader, const Fd& file) {
  constexpr std::uint64_t largest_member = 9'999'999'999;
  std::uint64_t size = 0;
  for (std::string_view piece = reader.read(); !piece.empty(); piece = reader.read()) {
    size += piece.size();
    if (size > largest_member) throw reader.fault("a member is larger than the ar format allows");
    write_all(file.get(), piece);
  }
  return size;
}

}  // namespace

void decompress_members(const fs::path& archive, const fs::path& copy) {
  ArchiveReader reader(archive);
  const Fd file = open_file(copy, O_WRONLY | O_CREAT | O_EXCL, 0644);
  write_all(file.get(), "!<arch>\n");
  while (archive_entry* entry = reader.next()) {
    fs::path name = archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "";
    const off_t start = ::lseek(file.get(), 0, SEEK_CUR);
    write_all(file.get(), ar_header("", 0));
    std::uint64_t size = 0;
    if (name.stem().extension() == ".tar" && name.extension() != ".lzma") {
      name = name.stem();
      ArchiveReader member(reader, true);
      if (member.next() != nullptr) size = copy_entry(member, file);
    } else {
      size = copy_entry(reader, file);
    }
    if (size % 2 == 1) write_all(file.get(), "\n");
    const std::string header = ar_header(name.native(), size);
    check(::pwrite(file.get(), header.data(), header.size(), start), "write {}", copy.native());
  }
}

void pack_entries(const std::vector<TarEntry>& entries, const fs::path& archive) {
  const std::unique_ptr<::archive, int (*)(::archive*)> writer(archive_write_new(), archive_write_free);
  const auto expect = [&](long result) {
    if (result >= 0) return;
    throw Error(Fault::machine,
                fmt::format("cannot write {}: {}", archive.native(), archive_error_string(writer.get())));
  };
  expect(archive_write_set_format_gnutar(writer.get()));
  expect(archive_write_open_filename(writer.get(), archive.c_str()));
  for (const auto& [name, path, mode] : entries) {
    const fs::file_status status = fs::symlink_status(path);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_perm(entry.get(), static_cast<mode_t>(mode));
    archive_entry_set_filetype(entry.get(), fs::is_symlink(status)     ? AE_IFLNK
                                            : fs::is_directory(status) ? AE_IFDIR
                                                                       : AE_IFREG);
    if (fs::is_symlink(status)) archive_entry_set_symlink(entry.get(), fs::read_symlink(path).c_str());
    if (fs::is_regular_file(status)) archive_entry_set_size(entry.get(), static_cast<la_int64_t>(fs::file_size(path)));
    expect(archive_write_header(writer.get(), entry.get()));
    if (!fs::is_regular_file(status)) continue;
    const Fd file = open_file(path, O_RDONLY | O_NOFOLLOW);
    std::array<char, 65536> buffer;
    while (const std::size_t count = read_some(file.get(), buffer.data(), buffer.size())) {
      expect(archive_write_data(writer.get(), buffer.data(), count));
    }
  }
  expect(archive_write_close(writer.get()));
}

void pack_folder(const fs::path& folder, const fs::path& archive) {
  std::vector<TarEntry> entries;
  for (const fs::path& path : std::set<fs::path>(fs::recursive_directory_iterator(folder), {})) {
    const fs::file_status status = fs::symlink_status(path);
    if (!fs::is_other(status)) entries.push_back({path.lexically_relative(folder), path, status.permissions()});
  }
  pack_entries(entries, archive);
}

}  // namespace reprobox::images
