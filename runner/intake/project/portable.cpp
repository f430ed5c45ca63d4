#include "runner/intake/project/portable.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/mix/resolve_again.hpp"
#include "images/pins/host_system.hpp"
#include "images/pip/pip.hpp"
#include "runner/intake/project/pythons.hpp"
#include "runner/trial/executor/project_maker.hpp"

namespace reprobox::project {
namespace {

constexpr const char* usual_release = "debian:bookworm";

// The release of Debian whose own Python is of that series. Empty if there is none.
std::string release_with_python(const std::string& series) {
  return series == "3.11" ? usual_release : series == "3.13" ? "debian:trixie" : "";
}

std::string python_series(const images::Request& request) {
  const std::string interpreter = images::host_python(request.os);
  return interpreter.empty() ? "" : series_of(version_of_python(interpreter));
}

bool needs_compiler(const Side& side, const images::Pins& pins) {
  static const RE2 native(R"(.*\.(c|cc|cpp|cxx|pyx))");
  return std::ranges::any_of(side.environment,
                             [](const auto& entry) { return RE2::FullMatch(entry.first.text(), native); }) ||
         std::ranges::any_of(images::packages_of(pins, "pip"), [](const images::Package& package) {
           return package.build == "source" && package.file != build_tools_file;
         });
}

// What the sides have in common, so that it is no difference between them.
struct PinnedSystem {
  std::string os;
  Strings apt;
  bool has_python = false;
};

PinnedSystem system_for(const Side& good, const Side& bad, const images::Lock& lock) {
  const std::string series = python_series(bad.request);
  const std::string release = series == python_series(good.request) ? release_with_python(series) : "";
  PinnedSystem system{release.empty() ? usual_release : release, {}, !release.empty()};
  if (system.has_python) system.apt = {"python3", "python-is-python3"};
  if (needs_compiler(bad, lock.own) || needs_compiler(good, lock.baseline.value_or(lock.own))) {
    system.apt.insert(system.apt.end(), {"gcc", "g++", "libc6-dev", "make"});
    if (system.has_python) system.apt.emplace_back("python3-dev");
  }
  if (bad.environment.contains("file:/work/Makefile")) add_once(system.apt, "make");
  if (bad.request.specs.contains("pip") && images::builds_with_git(bad.request.specs.at("pip")))
    system.apt.emplace_back("git");
  return system;
}

void keep_portable_variables(const fs::path& folder, Environment& environment) {
  static const RE2 portable(
      R"(PYTHON(PATH|HASHSEED|WARNINGS|UTF8|IOENCODING|OPTIMIZE|DEVMODE)|PYTEST_(ADDOPTS|PLUGINS)|)"
      R"(TZ|CI|DJANGO_SETTINGS_MODULE|MPLBACKEND|(C|CXX|CPP|LD)FLAGS|\w+_NUM_THREADS)");
  std::erase_if(environment, [](const auto& entry) {
    return entry.first.kind() == DeltaKind::env && !RE2::FullMatch(entry.first.name(), portable);
  });
  const auto move = [&](Json& text) {
    if (text.is_string()) text = replace_all(text.get<std::string>(), folder.native(), work_folder);
  };
  for (auto& [id, value] : environment) {
    if (id.kind() == DeltaKind::env) move(value);
    if (id.kind() == DeltaKind::script) std::for_each(value.begin(), value.end(), move);
  }
}

// The pip packages stay the very files that were run, wherever those suit the system.
images::Pins move_to(images::Builder& builder, const PinnedSystem& system, Side& side, const images::Pins& before) {
  const std::string series = python_series(side.request);
  images::Request& request = side.request;
  request.os = system.os;
  if (!system.apt.empty()) request.specs["apt"] = system.apt;
  images::Request beneath{request.os, request.arch, {{"apt", system.apt}}};
  if (!system.has_python && !series.empty()) beneath.specs["conda"] = request.specs["conda"] = {"python=" + series};
  images::Pins pins = builder.resolve(beneath);
  if (before.packages.contains("conda")) pins.packages["conda"] = before.packages.at("conda");
  if (request.specs.contains("pip")) {
    pins.packages["pip"] = images::resolve_on(builder, pins, "pip", request.specs.at("pip"), request.as_of,
                                              images::packages_of(before, "pip"));
  }
  return pins;
}

}  // namespace

Source on_a_pinned_system(images::Builder& builder, const Record& record) {
  Source source{record.manifest};
  Side& bad = source.manifest.own;
  Side& good = *source.manifest.baseline;
  const PinnedSystem system = system_for(good, bad, *record.lock);
  for (Side* side : {&good, &bad}) keep_portable_variables(record.manifest.folder, side->environment);
  source.lock = {move_to(builder, system, bad, record.lock->own),
                 move_to(builder, system, good, record.lock->baseline.value_or(record.lock->own))};
  if (good.request == bad.request) source.lock->baseline.reset();
  return source;
}

}  // namespace reprobox::project
