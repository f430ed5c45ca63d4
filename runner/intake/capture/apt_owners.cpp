// dpkg's database: a status file, and lists of paths and of checksums for each package.
#define OPENSSL_SUPPRESS_DEPRECATED  // the newer interface would link all of OpenSSL into the program
#include <openssl/md5.h>

#include <array>
#include <unordered_map>

#include "images/apt/control.hpp"
#include "runner/intake/capture/host_files.hpp"
#include "runner/intake/capture/owners.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::capture {
namespace {

constexpr std::size_t largest_checked_file = 64 * mebibyte;

struct DebianPackage {
  std::string name;
  std::string version;
  std::string arch;
  std::map<std::string, std::string> checksums;
};

std::vector<DebianPackage> installed_packages(const fs::path& database) {
  using images::field_of;
  std::vector<DebianPackage> packages;
  for (const images::Stanza& stanza : images::read_stanzas(small_file(database / "status", 256 * mebibyte))) {
    const std::string status = field_of(stanza, "Status");
    if (status.ends_with("config-files") || status.ends_with("not-installed")) continue;
    packages.push_back({field_of(stanza, "Package"), field_of(stanza, "Version"), field_of(stanza, "Architecture")});
    // Each is a path, its checksum and perhaps a flag.
    const Strings conffiles = split(field_of(stanza, "Conffiles"));
    for (std::size_t i = 1; i < conffiles.size(); ++i) {
      if (conffiles[i - 1].starts_with('/')) packages.back().checksums[conffiles[i - 1]] = conffiles[i];
    }
  }
  return packages;
}

std::string info_text(const fs::path& database, const DebianPackage& package, std::string_view kind) {
  fs::path file = database / "info" / fmt::format("{}:{}.{}", package.name, package.arch, kind);
  if (!is_regular(file)) file = database / "info" / fmt::format("{}.{}", package.name, kind);
  return small_file(file, largest_checked_file);
}

std::string md5_of(std::string_view content) {
  std::array<unsigned char, MD5_DIGEST_LENGTH> digest{};
  MD5(reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest.data());
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

bool was_changed(const std::string& path, const std::string& checksum) {
  const std::string content = is_link(path) ? "" : small_file(path, largest_checked_file);
  return !content.empty() && checksum.size() == 32 && md5_of(content) != checksum;
}

using PathsByListedName = std::unordered_map<std::string_view, std::string_view>;

PathsByListedName listed_names_of(const Paths& paths) {
  PathsByListedName names;
  for (const std::string_view path : paths) names[path] = path;
  // Packages may still list /lib and /bin, which have become links into /usr.
  for (const std::string folder : {"/bin", "/sbin", "/lib", "/lib64"}) {
    if (!is_link(folder)) continue;
    for (const std::string_view path : paths) {
      if (path.starts_with("/usr") && is_within(path.substr(4), folder)) names[path.substr(4)] = path;
    }
  }
  return names;
}

// Listed names by their paths. A machine's lists have a few hundred thousand lines, so none is copied.
std::map<std::string, std::string> wanted_lines(std::string_view list, const PathsByListedName& wanted) {
  std::map<std::string, std::string> found;
  for (std::size_t end = list.find('\n'); end != std::string::npos; end = list.find('\n')) {
    if (const auto name = wanted.find(list.substr(0, end)); name != wanted.end())
      found.emplace(name->second, name->first);
    list.remove_prefix(end + 1);
  }
  return found;
}

}  // namespace

Owners apt_owners(const Paths& paths, const fs::path& database) {
  constexpr std::size_t checksum_column = 34;
  Owners owners;
  if (paths.empty()) return owners;
  const PathsByListedName wanted = listed_names_of(paths);
  for (DebianPackage& package : installed_packages(database)) {
    if (package.arch != "all" && package.arch != sandbox::host_arch()) continue;
    const auto listed_names = wanted_lines(info_text(database, package, "list"), wanted);
    if (listed_names.empty()) continue;
    for (const std::string& line : split_lines(info_text(database, package, "md5sums"))) {
      if (line.size() > checksum_column) package.checksums["/" + line.substr(checksum_column)] = line.substr(0, 32);
    }
    for (const auto& [path, name] : listed_names) {
      owners[path] = {"apt", package.name, package.version, package.name + "=" + package.version,
                      was_changed(path, package.checksums[name])};
    }
  }
  return owners;
}

}  // namespace reprobox::capture
