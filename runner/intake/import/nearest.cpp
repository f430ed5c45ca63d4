#include "runner/intake/import/nearest.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

struct ExactPin {
  std::string* spec = nullptr;
  std::string name;
  std::string before;  // all up to the version
  std::string version;
  std::string build;
  std::string marker;
};

std::vector<ExactPin> exact_pins(Strings& specs, const images::Manager& manager) {
  static const RE2 form(R"((\w[\w.+:-]*(?:\[[^\]]*\])?==?)([\w.+!~:-]+)(?:=([\w.+]+))?(;.*)?)");
  std::vector<ExactPin> pins;
  for (std::string& spec : specs) {
    ExactPin pin;
    if (!RE2::FullMatch(spec, form, &pin.before, &pin.version, &pin.build, &pin.marker)) continue;
    pin.spec = &spec;
    pin.name = manager.name_in(spec);
    pins.push_back(pin);
  }
  return pins;
}

std::string served_spec(const ExactPin& pin, const images::Packages& served, const images::Manager& manager) {
  if (served.empty()) return "";
  const bool names_a_series =
      images::ecosystem_named(manager.name()).shows_build && pin.build.empty() && !pin.before.ends_with("==");
  Strings versions;
  for (const images::Package& package : served) {
    const bool same = manager.compare(package.version, pin.version) == 0 ||
                      (names_a_series && package.version.starts_with(pin.version + "."));
    if (same && (pin.build.empty() || pin.build == package.build)) return *pin.spec;
    if (!manager.is_prerelease(package.version)) versions.push_back(package.version);
  }
  if (versions.empty()) versions.push_back(served.back().version);
  // Without a build, conda's solver picks the one that suits the other packages.
  return pin.before + nearest_version(pin.version, versions, manager) + pin.marker;
}

}  // namespace

std::string Substitute::mark() const {
  return given.empty() ? fmt::format("{} is left out: {} serves no version of it", asked, manager)
                       : fmt::format("nearest to {}, which is gone", asked);
}

std::string nearest_version(const std::string& version, const Strings& published, const images::Manager& manager) {
  const auto newer =
      std::ranges::find_if(published, [&](const std::string& other) { return manager.compare(other, version) >= 0; });
  if (newer == published.begin()) return *newer;
  if (newer == published.end()) return published.back();
  const auto shared_parts = [&](const std::string& other) {
    const Strings parts = split(version, ".-+~:_");
    const Strings other_parts = split(other, ".-+~:_");
    return std::ranges::mismatch(parts, other_parts).in1 - parts.begin();
  };
  return shared_parts(*(newer - 1)) > shared_parts(*newer) ? *(newer - 1) : *newer;
}

std::vector<Substitute> replace_gone(images::Builder& builder, images::Request& request, const std::string& manager) {
  const auto specs = request.specs.find(manager);
  if (specs == request.specs.end()) return {};
  const std::vector<ExactPin> pins = exact_pins(specs->second, builder.manager(manager));
  if (pins.empty()) return {};
  Strings names(pins.size());
  std::ranges::transform(pins, names.begin(), &ExactPin::name);
  progress::status(fmt::format("Looking up {}", counted(names.size(), manager + " package")));
  const images::Pins bare{request.os, request.arch};
  std::map<std::string, images::Packages> served =
      builder.manager(manager).published(names, builder.beneath(manager, bare));
  progress::status("");

  std::vector<Substitute> substitutes;
  for (const ExactPin& pin : pins) {
    const std::string given = served_spec(pin, served[pin.name], builder.manager(manager));
    if (given != *pin.spec) substitutes.push_back({manager, pin.name, std::exchange(*pin.spec, given), given});
  }
  std::erase(specs->second, "");
  if (specs->second.empty()) request.specs.erase(specs);
  return substitutes;
}

std::vector<Substitute> replace_gone(images::Builder& builder, images::Request& request) {
  std::vector<Substitute> all;
  for (const std::string& manager : images::manager_names()) {
    for (Substitute& substitute : replace_gone(builder, request, manager)) all.push_back(std::move(substitute));
  }
  return all;
}

}  // namespace reprobox
