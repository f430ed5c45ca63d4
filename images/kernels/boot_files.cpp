#include "images/kernels/boot_files.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "images/archive/reader.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {
namespace {

constexpr std::size_t largest_boot_file = 256 * mebibyte;
constexpr std::size_t most_module_bytes = gibibyte;

// A kernel that lacks one of these has it built in, or does not boot. ext4 asks for its checksum only as it mounts.
constexpr const char* wanted_modules[] = {"virtio_pci",     "virtio_blk", "virtio_console", "loop",
                                          "crc32c_generic", "ext4",       "erofs",          "overlay"};

struct BootFiles {
  std::string image;
  std::string configuration;
  std::string busybox;
  std::map<std::string, std::string> modules;  // by name, and perhaps compressed
  std::size_t module_bytes = 0;
};

std::string rest_of_entry(ArchiveReader& reader) {
  std::string bytes;
  for (std::string_view piece = reader.read(); !piece.empty(); piece = reader.read()) {
    if (bytes.append(piece).size() > largest_boot_file) throw reader.fault("a file in it is too large for a kernel's");
  }
  return bytes;
}

void take_boot_file(const std::string& path, ArchiveReader& data, BootFiles& files) {
  // Only these folders hold what our modules can depend on. The rest is most of a kernel's size.
  static const RE2 module(R"(.*/modules/[^/]+/kernel/(?:lib|crypto|fs|drivers/(?:virtio|block|char|dax))/(?:.*/)?)"
                          R"(([\w-]+)\.ko(?:\.xz|\.zst|\.gz)?)");
  static const RE2 image(R"(.*(?:boot/vmlinuz-[^/]+|/modules/[^/]+/vmlinuz))");
  static const RE2 configuration(R"(.*(?:boot/config-[^/]+|/modules/[^/]+/config))");
  if (std::string name; RE2::FullMatch(path, module, &name)) {
    files.module_bytes += (files.modules[replace_all(name, "-", "_")] = rest_of_entry(data)).size();
    if (files.module_bytes > most_module_bytes) throw data.fault("its modules are too large; strip them");
  } else if (RE2::FullMatch(path, image)) {
    files.image = rest_of_entry(data);
  } else if (RE2::FullMatch(path, configuration)) {
    files.configuration = rest_of_entry(data);
  } else if (path.ends_with("bin/busybox")) {
    files.busybox = rest_of_entry(data);
  }
}

void read_boot_files(const fs::path& deb, BootFiles& files) {
  const auto name_of = [](archive_entry* entry) {
    const char* name = archive_entry_pathname(entry);
    return std::string(name != nullptr ? name : "");
  };
  ArchiveReader members(deb);
  while (archive_entry* member = members.next()) {
    if (!name_of(member).starts_with("data.tar")) continue;
    ArchiveReader data(members, false);
    while (archive_entry* entry = data.next()) {
      if (archive_entry_filetype(entry) == AE_IFREG) take_boot_file(name_of(entry), data, files);
    }
  }
}

// Bytes that are not compressed stay as they are.
std::string decompressed_module(const std::string& bytes) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_format_raw(reader.get());
  archive_entry* entry = nullptr;
  const bool opened = archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) == ARCHIVE_OK &&
                      archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK;
  std::string plain;
  std::string piece(64 * kibibyte, '\0');
  while (opened && plain.size() < largest_boot_file) {
    const la_ssize_t count = archive_read_data(reader.get(), piece.data(), piece.size());
    if (count == 0) return plain;
    if (count < 0) break;
    plain.append(piece, 0, count);
  }
  throw Error(Fault::environment, "a module of the kernel cannot be decompressed");
}

// A module's .modinfo section is KEY=VALUE strings, each ended by a zero.
Strings dependencies_of_module(const std::string& module) {
  constexpr std::string_view key("\0depends=", 9);
  const std::size_t at = module.find(key);
  return at == std::string::npos ? Strings() : split(replace_all(&module[at + key.size()], "-", "_"), ",");
}

class ModuleWriter {
 public:
  ModuleWriter(const BootFiles& files, fs::path folder) : files_(files), folder_(std::move(folder)) {
    fs::create_directory(folder_);
  }

  // NOLINTNEXTLINE(misc-no-recursion): each module is visited once
  void add(const std::string& name) {
    if (!files_.modules.contains(name) || !seen_.insert(name).second) return;
    const std::string module = decompressed_module(files_.modules.at(name));
    for (const std::string& needed : dependencies_of_module(module)) add(needed);
    write_file(folder_ / fmt::format("{:03}-{}.ko", written_++, name), module, 0644, Durability::cache);
  }

 private:
  const BootFiles& files_;
  fs::path folder_;
  std::set<std::string> seen_;
  std::size_t written_ = 0;
};

void expect_page_size(const std::string& configuration, const KernelRequest& request) {
  std::uint64_t kibibytes = 4;
  RE2::PartialMatch(configuration, R"((?m)^CONFIG_ARM64_(\d+)K_PAGES=y)", &kibibytes);
  const bool is_known = !configuration.empty() || request.arch == "amd64";
  if (is_known ? kibibytes * kibibyte == request.page_size : request.page_size == usual_page_size) return;
  if (!is_known) throw Error(Fault::environment, "the kernel's package has no configuration to tell its page size");
  throw Error(Fault::environment,
              fmt::format("that kernel has {}K pages, and `page_size` is {}", kibibytes, exact_size(request.page_size)),
              fmt::format("Write `page_size: {}K`, or name another kernel.", kibibytes));
}

}  // namespace

void extract_boot_files(const std::vector<fs::path>& debs, const KernelRequest& request, const fs::path& folder) {
  BootFiles files;
  for (const fs::path& deb : debs) read_boot_files(deb, files);
  if (files.image.empty() || files.busybox.empty()) {
    throw Error(Fault::environment, "that package holds no kernel",
                "It needs /boot/vmlinuz-VERSION and its modules, as `make bindeb-pkg` packs them.");
  }
  expect_page_size(files.configuration, request);
  write_file(folder / kernel_image_name, files.image, 0644, Durability::cache);
  write_file(folder / busybox_name, files.busybox, 0755, Durability::cache);
  ModuleWriter modules(files, folder / modules_name);
  for (const char* name : wanted_modules) modules.add(name);
}

}  // namespace reprobox::images
