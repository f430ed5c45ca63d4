#include "images/vm/initramfs.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "images/kernels/boot_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::embedded {
std::string_view guest_init();
}

namespace reprobox::images {

void write_initramfs(const fs::path& kernel, const fs::path& file) {
  const std::unique_ptr<archive, int (*)(archive*)> cpio(archive_write_new(), archive_write_free);
  const auto expect = [&](la_ssize_t result) {
    if (result >= 0) return;
    const char* reason = archive_error_string(cpio.get());
    throw Error(Fault::machine, fmt::format("cannot write {}: {}", file.native(), reason != nullptr ? reason : ""));
  };
  const auto add = [&](const fs::path& name, mode_t type, std::string_view content = {}) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), type | 0755);
    archive_entry_set_nlink(entry.get(), 1);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
    expect(archive_write_header(cpio.get(), entry.get()));
    expect(archive_write_data(cpio.get(), content.data(), content.size()));
  };
  expect(archive_write_set_format_cpio_newc(cpio.get()));
  expect(archive_write_open_filename(cpio.get(), file.c_str()));
  for (const char* folder : {"bin", "dev", "proc", "sys", "run", "root", "scratch", "disks", modules_name}) {
    add(folder, AE_IFDIR);
  }
  add("init", AE_IFREG, embedded::guest_init());
  add("bin/busybox", AE_IFREG, read_file(kernel / busybox_name));
  for (const fs::path& module : fs::directory_iterator(kernel / modules_name)) {
    add(modules_name / module.filename(), AE_IFREG, read_file(module));
  }
  expect(archive_write_close(cpio.get()));
}

}  // namespace reprobox::images
