#include "runner/model/delta_kinds.hpp"

#include <algorithm>

namespace reprobox {

const std::vector<KindRow>& delta_kinds() {
  using enum DeltaKind;
  using enum KindShape;
  // clang-format off
  static const std::vector<KindRow> table{
      {env, "env", "env", named, 1,
       {"{0}", "not set", "variable", "{0}={1}", "unset {0}"}},
      {file, "file", "files", named, 5,
       {"{0}", "absent", "file", "let {0} be {1}", "remove {0}"}, nullptr, true},
      {git, "git", "commits", named, 30,
       {"the source in {0}", "not from git", "source tree", "let {0} be {1}", "let {0} be as on the good side"}, nullptr, true},
      {limit, "limit", "limits", named, 15,
       {"the {0} limit", "the default", "limit", "limits: {{{0}: {1}}}", "limits: {{{0}: {1}}}"}, limit_settings},
      {system, "system", "system", named, 15,
       {"the {0} setting", "the default", "setting", "system: {{{0}: {1}}}", "system: {{{0}: {1}}}"}, system_settings},
      {syscall, "syscall", "syscalls", named, 15,
       {"the system call {0}", "allowed", "syscall rule", "syscalls: {{{0}: {1}}}", "allow the call {0}"}},
      {machine, "machine", "machine", named, 30,
       {"the machine's {0}", "the default", "machine setting", "machine: {{{0}: {1}}}", "machine: {{{0}: {1}}}"}, machine_settings},
      {sysctl, "sysctl", "sysctl", named, 15,
       {"the sysctl {0}", "the kernel's default", "sysctl", "machine: {{sysctl: {{{0}: {1}}}}}", "leave the sysctl {0} at its default"}},
      {cpu, "cpu", "cpu", single, 30,
       {"the CPU", "native", "", "cpu: {1}", "cpu: native"}},
      {setup, "setup", "setup", single, 30,
       {"the setup", "none", "", "setup: {1}", "leave the setup out"}, nullptr, true},
      {script, "script", "script", single, 30,
       {"the script", "none", "", "script: {1}", "script: {1}"}, nullptr, true},
      {os, "os", "os", single, 30,
       {"the OS", "none", "", "os: {1}", "os: {1}"}},
      {arch, "arch", "arch", single, 30,
       {"the architecture", "native", "", "arch: {1}", "arch: {1}"}},
      {apt, "apt", "apt", packages, 5,
       {"apt package {0}", "not installed", "package", "apt: {0}={1}", "remove apt package {0}"}},
      {conda, "conda", "conda", packages, 5,
       {"conda package {0}", "not installed", "package", "conda: {0}={1}", "remove conda package {0}"}},
      {pip, "pip", "pip", packages, 5,
       {"pip package {0}", "not installed", "package", "pip: {0}=={1}", "remove pip package {0}"}},
  };
  // clang-format on
  return table;
}

const KindRow& row_of(DeltaKind kind) {
  // A record of a later release may name a kind that this one lacks.
  static const KindRow unknown{DeltaKind::unknown, "", "",
                               KindShape::single,  5,  {"{0}", "not there", "difference", "{0}: {1}", "remove {0}"}};
  const auto row = std::ranges::find(delta_kinds(), kind, &KindRow::kind);
  return row == delta_kinds().end() ? unknown : *row;
}

const Setting* find_setting(const DeltaId& id) {
  const KindRow& row = row_of(id.kind());
  if (row.settings == nullptr) return nullptr;
  const auto found = std::ranges::find(row.settings(), id.name(), &Setting::name);
  return found == row.settings().end() ? nullptr : &*found;
}

}  // namespace reprobox
