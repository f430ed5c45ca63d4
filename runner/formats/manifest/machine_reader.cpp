#include "runner/formats/manifest/machine_reader.hpp"

#include <algorithm>
#include <cctype>

#include "images/kernels/request.hpp"
#include "images/pins/stored_file.hpp"

namespace reprobox {
namespace {

void read_kernel(const yaml::Node& node, const Neighbours* neighbours, Side& side) {
  const DeltaId id(DeltaKind::machine, "kernel");
  const std::string text = trim(node.text);
  if (to_lower(text) == "default") {
    side.environment.erase(id);
  } else if (images::is_stored(text)) {
    if (!images::read_stored_file(text)) node.fail("this is not a file of the store", "Name a .deb file.");
  } else if (!to_lower(text).ends_with(".deb") && !contains(text, "/")) {
    side.environment[id] = at_node(node, [&] { return images::read_kernel_name(text); });
  } else if (neighbours == nullptr) {
    node.fail("a kernel's file cannot be named here");
  } else if (!neighbours->leaves_unread(text)) {
    const fs::path file = at_node(node, [&] { return neighbours->locate(text); });
    if (!fs::is_regular_file(file)) node.fail(fmt::format("there is no file `{}`", printable_line(text, 200)));
    side.environment[id] =
        images::StoredFile{neighbours->builder.context().store.add_file(file), file.filename()}.text();
  }
}

// As sysctl(8) takes it, with dots or slashes.
std::string read_sysctl_name(const yaml::Node& entry) {
  std::string name = replace_all(entry.key, "/", ".");
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
  if (name.size() > 200 || !std::ranges::all_of(name, is_allowed) || split(name, ".").size() < 2 ||
      join(split(name, "."), ".") != name) {
    entry.key_place.fail(fmt::format("`{}` is not the name of a sysctl", printable_line(entry.key, 60)),
                         "Write it like this: sysctl: {vm.swappiness: 10}");
  }
  if (name == "kernel.hostname") entry.key_place.fail("the sandbox sets that itself", "Use `system.hostname`.");
  if (name.starts_with("user.")) {
    entry.key_place.fail("the sandbox sets the limits on namespaces itself",
                         "A script can make none, whatever they say.");
  }
  return name;
}

}  // namespace

void read_kernel_and_sysctls(const yaml::Node& machine, const Neighbours* neighbours, Side& side) {
  const auto is_reset = [](const yaml::Node& node) { return node.is_null() || says_default(node); };
  const yaml::Node* sysctls = is_reset(machine) ? &machine : machine.find("sysctl");
  if (const yaml::Node* kernel = machine.find("kernel"); kernel != nullptr && !is_reset(*kernel)) {
    read_kernel(*kernel, neighbours, side);
  }
  if (sysctls == nullptr) return;
  if (is_reset(*sysctls)) {
    std::erase_if(side.environment, [](const auto& entry) { return entry.first.kind() == DeltaKind::sysctl; });
    return;
  }
  for (const yaml::Node& entry : sysctls->as_map("sysctl: {vm.swappiness: 10}")) {
    const DeltaId id(DeltaKind::sysctl, read_sysctl_name(entry));
    side.environment.erase(id);
    if (is_reset(entry)) continue;
    const std::string value = join(split(entry.as_text(id.name() + ": 1")), " ");
    if (value.size() > kibibyte || printable_line(value) != value) {
      entry.fail(fmt::format("this is not a value for `{}`", id.name()), "Write at most 1024 printable characters.");
    }
    side.environment[id] = value;
  }
}

}  // namespace reprobox
