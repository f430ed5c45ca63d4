#include "images/pip/head_start.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <condition_variable>

#include "images/pip/python.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images::pip {
namespace {

// What inside_probe.py would say. There is no guess where other packages may meet some of the specs.
std::optional<Json> likely_facts(const Pins& pins) {
  static const RE2 module("python3-(?:[^m]|m[^i]).*");  // all but python3-minimal
  const std::optional<Interpreter> python = pinned_python(pins);
  const auto libc = std::ranges::find(pins.root, "libc6", &Package::name);
  const auto is_module = [](const Package& package) { return RE2::FullMatch(package.name, module); };
  std::string minor;
  int glibc_minor = 0;
  if (!python || pins.packages.contains("conda") || libc == pins.root.end() ||
      (pins.arch != "amd64" && pins.arch != "arm64") ||
      (pins.packages.contains("apt") && std::ranges::any_of(pins.packages.at("apt"), is_module)) ||
      !RE2::PartialMatch(python->version, R"(^3\.(\d\d|[89]))", &minor) ||
      !RE2::PartialMatch(libc->version, R"(^2\.(\d+))", &glibc_minor)) {
    return std::nullopt;
  }
  const Json markers{{"implementation_name", "cpython"},
                     {"implementation_version", python->version},
                     {"os_name", "posix"},
                     {"platform_machine", pins.arch == "amd64" ? "x86_64" : "aarch64"},
                     {"platform_python_implementation", "CPython"},
                     {"platform_system", "Linux"},
                     {"python_full_version", python->version},
                     {"python_version", "3." + minor},
                     {"sys_platform", "linux"}};
  return std::make_optional<Json>({{"version", python->version},
                                   {"tag", "cp3" + minor},
                                   {"abi", "cp3" + minor},
                                   {"glibc_minor", glibc_minor},
                                   {"musl_minor", 0},
                                   {"installed", Json::object()},
                                   {"markers", markers}});
}

}  // namespace

HeadStart::HeadStart(HostPip& host, const Pins& pins, const Strings& specs, const std::string& as_of) {
  const std::optional<Json> facts = likely_facts(pins);
  if (!facts) return;
  Json question = host.resolution_question(specs, *facts, as_of);
  thread_ = std::jthread([&host, asked = std::move(question)](const std::stop_token& python_is_ready) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, python_is_ready, std::chrono::milliseconds(500), [] { return false; });
    if (python_is_ready.stop_requested()) return;
    try {
      const Json answer = host.ask(asked);
      if (answer.contains("packages")) host.fetch(answer.at("packages").get<Packages>());
    } catch (
        const std::exception&) {  // NOLINT(bugprone-empty-catch): the real resolution meets it again, and reports it
    }
  });
}

}  // namespace reprobox::images::pip
