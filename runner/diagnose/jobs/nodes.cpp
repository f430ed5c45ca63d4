#include "runner/diagnose/jobs/nodes.hpp"

namespace reprobox::jobs {

void note_nodes(Record& record, std::map<std::string, HostFacts> used, const Record* earlier) {
  record.nodes = std::move(used);
  if (earlier == nullptr) return;
  const std::string local = "this machine";
  std::map<std::string, HostFacts> before = earlier->nodes;
  for (const LoggedTrial& trial : earlier->bisect->log) {
    // A killed command leaves its trials, but not what it knew of their nodes.
    const HostFacts unknown{.kernel = "unknown", .arch = earlier->host.arch, .cpu = "unknown"};
    before.try_emplace(trial.node.empty() ? local : trial.node, trial.node.empty() ? earlier->host : unknown);
  }
  if (record.nodes.empty()) record.nodes[local] = record.host;
  for (const auto& [name, facts] : before) {
    const auto [now, is_new] = record.nodes.try_emplace(name, facts);
    if (now->second != facts && facts.kernel != "unknown") record.nodes[name + ", earlier"] = facts;
  }
  if (record.nodes.size() == 1) record.nodes.erase(local);
}

}  // namespace reprobox::jobs
