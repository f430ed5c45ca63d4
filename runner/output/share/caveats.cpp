#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "images/pins/host_system.hpp"
#include "runner/model/wording.hpp"
#include "runner/output/share/share.hpp"

namespace reprobox {
namespace {

bool holds_marker(const Json& value) { return contains(json_text(value), redacted); }

// A URL, or a conda channel that the reader may not have configured.
bool names_other_source(const std::string& spec) {
  if (contains(spec, "://")) return true;
  const std::string channel = spec.starts_with("--channel ") ? split(spec).back() : spec.substr(0, spec.find("::"));
  return channel != spec && channel != "conda-forge" && channel != "nodefaults";
}

}  // namespace

Strings hiding_caveats(const Record& record) {
  Strings caveats;
  std::set<DeltaId> told;
  for (const Deltas& cause : record.bisect ? record.bisect->causes : std::vector<Deltas>()) {
    for (const Delta& delta : cause) {
      if (!holds_marker({delta.good, delta.bad}) || !told.insert(delta.id).second) continue;
      const std::string subject = subject_of(delta.id);
      const std::string remedy =
          delta.id.kind() == DeltaKind::env ? fmt::format(" Give it a value with --env {}=VALUE.", subject) : "";
      caveats.push_back(fmt::format("The cause involves {}, whose value is hidden, so a replay may end differently.{}",
                                    subject, remedy));
    }
  }
  for (const auto& [id, value] : record.manifest.own.environment) {
    if (id.kind() == DeltaKind::env || told.contains(id) || !holds_marker(value)) continue;
    caveats.push_back(fmt::format("A secret in {} is hidden, which may change a replay.", subject_of(id)));
  }
  if (holds_marker(record.manifest.own.request)) {
    caveats.emplace_back("The password of a package source is hidden, so others can replay only a full bundle.");
  }
  return caveats;
}

std::string grant_flags(const Manifest& manifest) {
  bool host = false;
  bool network = manifest.network != Network::none;
  for (const Side& side : {manifest.own, good_side(manifest)}) {
    host = host || images::is_host(side.request.os);
    for (const auto& [manager, specs] : side.request.specs)
      network = network || std::ranges::any_of(specs, names_other_source);
  }
  for (const auto& [target, mount] : manifest.mounts)
    host = host || !is_beneath(fs::path("/bundle") / mount.host, "/bundle");
  return fmt::format("{}{}{}", host ? " --allow host" : "", manifest.mounts.empty() ? "" : " --allow mounts",
                     network ? " --allow network" : "");
}

}  // namespace reprobox
