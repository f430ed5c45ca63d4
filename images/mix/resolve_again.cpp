#include "images/mix/resolve_again.hpp"

#include <algorithm>
#include <functional>

#include "images/mix/changes.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox::images {

namespace {

using Resolve = std::function<Packages(const Request&, const Beneath&)>;

Packages remembered(Builder& builder, Pins beneath, const std::string& manager, const Strings& specs,
                    const std::string& as_of, const Json& detail, const Resolve& resolve) {
  const Strings names = manager_names();
  for (auto name = std::find(names.begin(), names.end(), manager); name != names.end(); ++name) {
    beneath.packages.erase(*name);
  }
  Context& context = builder.context();
  const Request request{.os = beneath.os, .arch = beneath.arch, .specs = {{manager, specs}}, .as_of = as_of};
  const Json question = {
      {"mix", request}, {"beneath", sha256(json_text({beneath, detail}))}, {"grants", context.grants.given}};
  const auto max_age = context.offline ? std::nullopt : std::optional<Seconds>(std::chrono::hours(24));
  if (const auto answer = context.store.recall(question, max_age)) return answer->get<Packages>();
  const progress::Step step("Resolving " + manager + " packages");
  Packages packages = resolve(request, builder.beneath(manager, beneath));
  context.store.remember(question, packages);
  return packages;
}

}  // namespace

Packages resolve_on(Builder& builder, const Pins& beneath, const std::string& manager, const Strings& specs,
                    const std::string& as_of, const Packages& near) {
  if (specs.empty()) return {};
  return remembered(builder, beneath, manager, specs, as_of, near, [&](const Request& request, const Beneath& below) {
    return builder.manager(manager).resolve_near(request, near, below);
  });
}

Package resolve_build_tool(Builder& builder, const Pins& beneath, const std::string& manager, const Strings& sources,
                           const Package& source, const Package& tool) {
  const Resolve resolve = [&](const Request& request, const Beneath& below) {
    return Packages{builder.manager(manager).with_build_tool(source, tool, request, below)};
  };
  return remembered(builder, beneath, manager, sources, "", {{"source", source}, {"tool", tool}}, resolve).at(0);
}

std::optional<Packages> try_resolve_on(Builder& builder, const Pins& beneath, const std::string& manager,
                                       const Strings& specs, const std::string& as_of, const Packages& near) {
  try {
    return resolve_on(builder, beneath, manager, specs, as_of, near);
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    return std::nullopt;
  }
}

bool all_fit(const Manager& manager, const Pins& from, const Pins& onto) {
  const Packages& packages = packages_of(from, manager.name());
  return std::all_of(packages.begin(), packages.end(),
                     [&](const Package& package) { return manager.fits(package, from, onto); });
}

}  // namespace reprobox::images
