#include "runner/formats/manifest/side_reader.hpp"

#include <chrono>
#include <set>

#include "runner/formats/manifest/files_reader.hpp"
#include "runner/formats/manifest/machine_reader.hpp"
#include "runner/model/delta_kinds.hpp"
#include "sandbox/confine/syscall_names.hpp"

namespace reprobox {
namespace {

using yaml::Node;

constexpr std::size_t longest_variable = 128 * kibibyte - 1;  // the kernel's MAX_ARG_STRLEN

bool resets(const Node& node) { return node.is_null() || says_default(node); }

// The entries of a map of one kind of setting. A null in the map's place drops every entry of that kind.
const std::vector<Node>& section(const Node& node, DeltaKind kind, std::string_view example, Side& side) {
  static const std::vector<Node> none;
  if (!resets(node)) return node.as_map(example);
  std::erase_if(side.environment, [&](const auto& entry) { return entry.first.kind() == kind; });
  return none;
}

// FILE of tar:FILE and oci:FILE.
std::optional<std::string> root_file_in(const std::string& os) {
  const std::string scheme = to_lower(os.substr(0, 4));
  return scheme == "tar:" || scheme == "oci:" ? std::optional(os.substr(4)) : std::nullopt;
}

void read_os(const Node& node, const Neighbours* neighbours, Side& side) {
  side.request.os = node.as_text("os: debian:bookworm");
  if (neighbours == nullptr) return;
  const std::optional<std::string> file = root_file_in(node.text);
  if (neighbours->purpose == Purpose::look && to_lower(node.text) == "host") return;
  if (file && neighbours->leaves_unread(*file)) return;
  side.request.os = at_node(node, [&] { return neighbours->builder.read_os(node.text, neighbours->locator()); });
}

void read_arch(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  const std::string arch = resets(node) ? sandbox::host_arch() : node.as_text("arch: arm64");
  side.request.arch = at_node(node, [&] { return images::read_arch(arch); });
}

void read_cpu(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  side.environment.erase("cpu");
  if (resets(node) || to_lower(node.as_text("cpu: Nehalem")) == "native") return;
  side.environment["cpu"] = node.text;
}

std::string read_day(const Node& node) {
  const Strings parts = split(node.as_text("as_of: 2024-06-01"), "-/");
  const auto part = [&](std::size_t i) { return static_cast<unsigned>(parse_number(parts[i]).value_or(0) % 10000); };
  if (parts.size() == 3 && parts[0].size() == 4 && parts[1].size() <= 2 && parts[2].size() <= 2 && part(0) > 0 &&
      (std::chrono::year(static_cast<int>(part(0))) / static_cast<int>(part(1)) / static_cast<int>(part(2))).ok()) {
    return fmt::format("{:04}-{:02}-{:02}", part(0), part(1), part(2));
  }
  node.fail(fmt::format("`{}` is not a date", printable_line(node.text, 60)), "Write it as YYYY-MM-DD.");
}

// What one manager's key asks for. A conda environment file can also hold pip's specs.
images::Request read_specs(const Node& node, const std::string& name, const Neighbours* neighbours) {
  images::Request request;
  if (resets(node)) return request;
  if (neighbours == nullptr || (node.is_text() && neighbours->leaves_unread(node.text))) {
    request.specs[name] = neighbours != nullptr ? Strings{node.text} : node.as_texts(name + ": [NAME]");
    return request;
  }
  images::Manager& manager = neighbours->builder.manager(name);
  if (node.is_text()) {
    if (!fs::exists(neighbours->folder / node.text) && !neighbours->leaves_unread(node.text)) {
      node.fail(fmt::format("there is no file `{}` beside the manifest", node.text),
                fmt::format("Name a package file, or list packages in brackets: {}: [NAME, NAME]", name));
    }
    at_node(node, [&] { manager.read_file(neighbours->locate(node.text), neighbours->locator(), request); });
  } else {
    const Strings specs = node.as_texts(name + ": [NAME]");
    at_node(node, [&] { manager.read_specs(specs, neighbours->locator(), request); });
  }
  for (auto& [other, specs] : request.specs) {
    if (other == name) continue;
    images::Request read;
    at_node(node, [&, &key = other, &unread = specs] {
      neighbours->builder.manager(key).read_specs(unread, neighbours->locator(), read);
    });
    specs = read.specs[other];
  }
  return request;
}

void read_packages(const Node& node, const Neighbours* neighbours, Side& side) {
  if (resets(node)) {
    side.request = {side.request.os, side.request.arch};
    return;
  }
  node.as_map("packages: {apt: [g++]}");
  Strings keys = images::manager_names();
  keys.emplace_back("as_of");
  node.allow_keys(keys, "`packages`");
  std::map<std::string, Strings> given;
  for (const std::string& name : images::manager_names()) {
    const Node* entry = node.find(name);
    if (entry == nullptr) continue;
    given.try_emplace(name);
    for (const auto& [manager, specs] : read_specs(*entry, name, neighbours).specs) {
      given[manager].insert(given[manager].end(), specs.begin(), specs.end());
    }
  }
  for (const auto& [manager, specs] : given) side.request.specs[manager] = specs;
  std::erase_if(side.request.specs, [](const auto& entry) { return entry.second.empty(); });
  if (const Node* day = node.find("as_of")) side.request.as_of = resets(*day) ? "" : read_day(*day);
}

Node variable_from_list(Node item) {
  const std::size_t equals = item.as_text("env: [NAME=VALUE]").find('=');
  if (equals == std::string::npos) {
    item.fail(fmt::format("`{}` has no value", printable_line(item.text, 60)),
              "Write NAME=VALUE. Nothing is inherited from the shell.");
  }
  item.key = item.text.substr(0, equals);
  item.key_place = item.place;
  item.text.erase(0, equals + 1);
  return item;
}

void read_variables(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  std::set<std::string> seen;
  for (const Node& item : node.is_list() ? node.items : section(node, DeltaKind::env, "env: {TZ: UTC}", side)) {
    const Node entry = node.is_list() ? variable_from_list(item) : item;
    if (entry.key.empty() || contains(entry.key, "=") || entry.key.find('\0') != std::string::npos) {
      entry.key_place.fail(fmt::format("`{}` is not a variable's name", printable_line(entry.key, 60)),
                           "In a map, write NAME: VALUE.");
    }
    if (!seen.insert(entry.key).second) {
      entry.key_place.fail(fmt::format("duplicate variable `{}`", entry.key), "Keep one of the two.");
    }
    if (entry.key.size() + 1 + entry.text.size() > longest_variable) {
      entry.fail(fmt::format("`{}` is longer than the 128 KiB that Linux allows", printable_line(entry.key, 60)));
    }
    const DeltaId id = variable_id(entry.key);
    side.environment.erase(id);
    if (says_default(entry)) continue;
    side.environment[id] = entry.is_null() ? Json() : Json(entry.as_text(entry.key + ": \"text in quotes\""));
  }
}

void read_settings(const Node& node, const KindRow& row, Side& side) {
  const Setting& first = row.settings().front();
  const std::string example = fmt::format("{}: {{{}: {}}}", row.key, first.name, value_text(first.default_value));
  if (section(node, row.kind, example, side).empty()) return;
  Strings names;
  for (const Setting& setting : row.settings()) names.push_back(setting.name);
  if (row.kind == DeltaKind::machine) names.emplace_back("sysctl");
  node.allow_keys(names, fmt::format("`{}`", node.key));
  for (const Setting& setting : row.settings()) {
    const Node* entry = node.find(setting.name);
    if (entry == nullptr) continue;
    const DeltaId id(row.kind, setting.name);
    side.environment.erase(id);
    if (resets(*entry)) continue;
    const std::string& text = entry->as_text(setting.name + ": " + value_text(setting.default_value));
    side.environment[id] = at_node(*entry, [&] { return setting.read(text); });
  }
}

void read_syscalls(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  for (const Node& entry : section(node, DeltaKind::syscall, "syscalls: {clone3: EPERM}", side)) {
    const std::string name = to_lower(entry.key);
    if (!sandbox::is_syscall_name(name)) {
      entry.key_place.fail(fmt::format("unknown system call `{}`", printable_line(entry.key, 60)),
                           "Use its name in syscalls(2), such as clone3.");
    }
    side.environment.erase(DeltaId(DeltaKind::syscall, name));
    if (resets(entry)) continue;
    const std::string error = to_upper(entry.as_text(name + ": EPERM"));
    if (!sandbox::errno_number(error)) {
      entry.fail(fmt::format("unknown errno `{}`", printable_line(entry.text, 60)),
                 "Name one such as EPERM or ENOSYS.");
    }
    side.environment[DeltaId(DeltaKind::syscall, name)] = error;
  }
}

void read_side_files(const Node& node, const Neighbours* neighbours, Side& side) {
  read_files(node, neighbours, side.environment);
}

void read_side_commits(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  read_commits(node, side.environment);
}

// YAML joins such lines with a space, which makes the second command an argument of the first.
const std::string& commands_in(const Node& node, std::string_view example) {
  if (node.joins_lines) {
    node.fail(fmt::format("YAML joins these lines of `{}` into one", node.key),
              fmt::format("Write `{}: |` and start the commands on the next line.", node.key));
  }
  return node.as_text(example);
}

void read_setup(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  side.environment.erase("setup");
  if (!resets(node)) side.environment["setup"] = commands_in(node, "setup: make");
}

void read_script(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  if (node.is_null()) return;
  if (trim(commands_in(node, "script: ./program --flag")).empty()) node.fail("`script` is empty", "Say what to run.");
  side.environment["script"] = node.text;
}

void read_command(const Node& node, const Neighbours* /*neighbours*/, Side& side) {
  if (node.is_null()) return;
  const Strings words = node.as_texts("command: [python3, t.py], or as `script` for a shell to read");
  if (words.empty() || words[0].empty()) node.fail("`command` is empty", "Say what to run.");
  side.environment["script"] = words;
}

struct SideKey {
  const char* name;
  void (*read)(const Node&, const Neighbours*, Side&);
};

// In the order in which they are written. A null reader stands for each kind of delta that has settings.
constexpr auto side_key_table = std::to_array<SideKey>({{"os", read_os},
                                                        {"arch", read_arch},
                                                        {"cpu", read_cpu},
                                                        {"packages", read_packages},
                                                        {"env", read_variables},
                                                        {"files", read_side_files},
                                                        {"commits", read_side_commits},
                                                        {nullptr, nullptr},
                                                        {"syscalls", read_syscalls},
                                                        {"setup", read_setup},
                                                        {"script", read_script},
                                                        {"command", read_command}});

}  // namespace

Strings side_keys() {
  Strings names;
  for (const SideKey& key : side_key_table) {
    if (key.read != nullptr) names.emplace_back(key.name);
    for (const KindRow& row : delta_kinds()) {
      if (key.read == nullptr && row.settings != nullptr) names.emplace_back(row.key);
    }
  }
  return names;
}

void read_side(const Node& map, const Neighbours* neighbours, Side& side) {
  const Node* script = map.find("script");
  const Node* command = map.find("command");
  if (script != nullptr && command != nullptr && !script->is_null() && !command->is_null()) {
    command->key_place.fail("there is both a `script` and a `command`", "Keep one of the two.");
  }
  for (const SideKey& key : side_key_table) {
    const Node* node = key.read != nullptr ? map.find(key.name) : nullptr;
    if (node != nullptr) key.read(*node, neighbours, side);
  }
  for (const KindRow& row : delta_kinds()) {
    const Node* node = row.settings != nullptr ? map.find(row.key) : nullptr;
    if (node != nullptr) read_settings(*node, row, side);
  }
  if (const Node* machine = map.find("machine")) read_kernel_and_sysctls(*machine, neighbours, side);
}

}  // namespace reprobox
