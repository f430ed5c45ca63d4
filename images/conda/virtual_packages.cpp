#include "images/conda/virtual_packages.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

#include "images/conda/version.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images::conda {
namespace {

constexpr std::array<std::string_view, 4> x86_levels{"x86_64", "x86_64_v2", "x86_64_v3", "x86_64_v4"};

// Empty for a root with another C library.
std::string glibc_in_image(Context& context, const Image& image) {
  sandbox::Spec spec = spec_for(image, context);
  spec.command = {"/bin/sh", "-c", "getconf GNU_LIBC_VERSION || ldd --version"};
  const sandbox::Outcome outcome = context.launcher.run(spec);
  sandbox::require_started(outcome);
  if (contains(outcome.err, "musl")) return "";
  const Strings words = split(first_line(outcome.out));
  // A root with no tools to ask gets the oldest that conda-forge still builds for.
  return !words.empty() && words.back().starts_with("2.") && is_word(words.back(), ".") ? words.back() : "2.17";
}

// _x86_64-microarch-level=3=3_skylake installs on that very microarchitecture alone.
std::string microarchitecture(const std::string& arch, const std::vector<MatchSpec>& specs) {
  for (const MatchSpec& spec : specs) {
    if (spec.name.starts_with('_') && spec.name.ends_with("-microarch-level") && is_word(spec.build, "_")) {
      return spec.build.substr(spec.build.find('_') + 1);
    }
  }
  return arch == "amd64" ? "x86_64" : platform_of(arch).substr(std::string_view("linux-").size());
}

}  // namespace

std::optional<std::string> pinned_glibc(const Pins& pins) {
  const auto is_libc = [](const Package& package) { return package.name == "libc6"; };
  const auto found = std::find_if(pins.root.begin(), pins.root.end(), is_libc);
  if (found == pins.root.end()) return std::nullopt;
  return found->version.substr(0, found->version.find_first_not_of("0123456789."));
}

VirtualPackages virtual_packages(Context& context, const Beneath& beneath, const std::vector<MatchSpec>& specs) {
  const std::optional<std::string> glibc = pinned_glibc(beneath.pins);
  return {{"GLIBC", glibc ? *glibc : glibc_in_image(context, beneath.image())},
          {"LINUX", "5.11"},
          {"CUDA", ""},
          {"ARCHSPEC", microarchitecture(beneath.pins.arch, specs)}};
}

bool claim_more(VirtualPackages& present, const std::string& complaint) {
  if (contains(complaint, "__cuda") && present["CUDA"].empty()) {
    present["CUDA"] = "999";  // a driver runs what was built for any older one
    return true;
  }
  const auto* level = std::find(x86_levels.begin(), x86_levels.end() - 1, present["ARCHSPEC"]);
  if (!contains(complaint, "__archspec") || level == x86_levels.end() - 1) return false;
  present["ARCHSPEC"] = *(level + 1);
  return true;
}

std::vector<VirtualPackages> older_drivers(const VirtualPackages& present, const std::string& complaint) {
  // Whatever range a package gives, one of its ends, or the release just below one, lies in it.
  static const RE2 requirement(R"(__cuda +([^ ]+))");
  static const RE2 bound(R"((\d{1,3})(?:\.(\d{1,3}))?)");
  std::set<std::pair<int, int>, std::greater<>> versions;
  re2::StringPiece rest(complaint);
  for (std::string range; RE2::FindAndConsume(&rest, requirement, &range);) {
    re2::StringPiece bounds(range);
    int major = 0;
    for (std::string digits; RE2::FindAndConsume(&bounds, bound, &major, &digits);) {
      const int minor = static_cast<int>(parse_number(digits).value_or(0));
      versions.insert(
          {{major, minor}, {major, 99}, minor > 0 ? std::pair(major, minor - 1) : std::pair(major - 1, 99)});
    }
  }
  constexpr std::size_t most_tries = 8;
  std::vector<VirtualPackages> claims;
  for (const auto& [major, minor] : versions) {
    if (major <= 0 || claims.size() == most_tries) break;
    claims.emplace_back(present)["CUDA"] = fmt::format("{}.{}", major, minor);
  }
  return claims;
}

}  // namespace reprobox::images::conda
