#include "images/kernels/request.hpp"

#include <re2/re2.h>

#include "images/apt/release.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {

std::string KernelRequest::key() const { return fmt::format("{} {} {}", kernel, arch, exact_size(page_size)); }

std::string read_kernel_name(const std::string& text) {
  std::string name = to_lower(trim(text));
  if (RE2::FullMatch(name, "linux-image-[a-z0-9.+~-]{1,100}")) return name;
  const std::optional<DebianRelease> release = read_release(name);
  if (release && release->os() == kernel_of_os(release->os())) return release->os();
  throw Error(Fault::input, fmt::format("`{}` is not a kernel that reprobox can boot", printable_line(text, 60)),
              "Write debian:11 (Linux 5.10), debian:12 (6.1), debian:13 (6.12) or a later release, the name of one of "
              "their packages, such as linux-image-6.1.0-18-amd64, or a .deb file.");
}

std::string kernel_of_os(const std::string& os) {
  const std::optional<DebianRelease> release = os.starts_with("debian:") ? read_release(os) : std::nullopt;
  if (!release) return "debian:trixie";
  return release->is_past_support() ? "debian:bullseye" : release->os();
}

// The cloud flavours are small and boot quickly. arm64 does without its own, so that its two differ in nothing else.
const std::vector<Flavour>& flavours() {
  static const std::vector<Flavour> table{
      {"amd64", 4 * kibibyte, "cloud-amd64"}, {"arm64", 4 * kibibyte, "arm64"}, {"arm64", 16 * kibibyte, "arm64-16k"}};
  return table;
}

std::optional<std::string> flavour_in(const std::string& package) {
  static const RE2 name(R"(linux-image-\d+\.\d+\.\d+[^-]*(?:-\d+|-0\.[a-z0-9.]+)?-([a-z].*))");
  std::string flavour;
  return RE2::FullMatch(package, name, &flavour) ? std::optional(flavour) : std::nullopt;
}

}  // namespace reprobox::images
