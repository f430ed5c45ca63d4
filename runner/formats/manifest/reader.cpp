#include "runner/formats/manifest/reader.hpp"

#include "runner/formats/manifest/expect_reader.hpp"
#include "runner/formats/manifest/files_reader.hpp"
#include "runner/formats/manifest/side_reader.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "runner/formats/yaml/parse.hpp"

namespace reprobox {
namespace {

using yaml::Node;

constexpr std::string_view smallest_manifest =
    "The smallest manifest is two lines:\n  os: debian:bookworm\n  script: ls";

// Checked before anything else, because a newer manifest may have keys that we would call misspelt.
void check_format(const Node& root) {
  const Node* node = root.find("reprobox");
  if (node == nullptr) return;
  const std::optional<std::uint64_t> format = parse_number(node->as_text("reprobox: 1"));
  if (!format || *format == 0) node->fail("`reprobox` is the format's version", "Write it like this: reprobox: 1");
  if (*format > manifest_format) {
    node->fail(
        fmt::format("this manifest has the newer format {}; this reprobox reads format {}", *format, manifest_format),
        "Upgrade reprobox.");
  }
}

Seconds read_timeout(const Node& node) {
  const std::optional<Seconds> timeout = parse_duration(node.as_text("timeout: 60s"));
  if (!timeout || timeout->count() < 0.001) {
    node.fail(fmt::format("`{}` is not a duration for `timeout`", printable_line(node.text, 60)),
              "Write one such as 500ms, 60s or 10m.");
  }
  return *timeout;
}

HostMount read_mount(const Node& entry) {
  constexpr std::string_view example = "/data: {host: ./data, write: false}";
  if (entry.is_text()) return {entry.as_text(example)};
  entry.as_map(example);
  entry.allow_keys({"host", "write"}, "a mount");
  const Node* host = entry.find("host");
  if (host == nullptr) entry.fail("a mount needs `host`", fmt::format("Write it like this: {}", example));
  const Node* write = entry.find("write");
  return {host->as_text(example), write != nullptr && write->as_flag()};
}

Network read_network(const Node& node) {
  if (to_lower(node.as_text("network: setup")) == "setup") return Network::setup;
  try {
    return node.as_flag() ? Network::always : Network::none;
  } catch (const Error&) {
    node.fail(fmt::format("`network` cannot be `{}`", printable_line(node.text, 60)), "Write false, setup or true.");
  }
}

// Even `machine: {}` does.
bool asks_for_machine(const Node& side) {
  const Node* machine = side.find("machine");
  return machine != nullptr && !machine->is_null() && !says_default(*machine);
}

// All but the baseline.
Manifest read_own(const Node& root, const Neighbours* neighbours) {
  if (root.is_null()) root.fail("the manifest is empty", std::string(smallest_manifest));
  if (!root.is_map()) root.fail("this is not a manifest, which is a map of keys", std::string(smallest_manifest));
  check_format(root);
  root.allow_keys(manifest_keys(), "the manifest");
  const auto given = [&](const char* key) {
    const Node* node = root.find(key);
    return node != nullptr && !node->is_null() ? node : nullptr;
  };
  if (!given("os")) root.fail("the manifest has no `os`", "Add a line such as: os: debian:bookworm");
  if (!given("script") && !given("command")) {
    root.fail("the manifest has no `script` or `command`", "Add a line such as: script: ./program");
  }
  Manifest manifest;
  manifest.own.request.arch = sandbox::host_arch();
  if (const Node* name = given("name")) manifest.name = name->as_text("name: my-crash");
  if (const Node* timeout = given("timeout")) manifest.timeout = read_timeout(*timeout);
  if (const Node* expect = given("expect")) read_expect(*expect, manifest.expect);
  if (const Node* network = given("network")) manifest.network = read_network(*network);
  if (const Node* mounts = given("mounts")) {
    for (const Node& entry : mounts->as_map("mounts: {/data: {host: ./data}}")) {
      manifest.mounts[read_target(entry)] = read_mount(entry);
    }
  }
  read_side(root, neighbours, manifest.own);
  manifest.in_vm = asks_for_machine(root);
  if (neighbours != nullptr) manifest.folder = neighbours->folder;
  return manifest;
}

void read_fragment(const Node& fragment, const Neighbours* neighbours, Side& side) {
  for (const Node& entry : fragment.as_map("baseline: {env: {LD_PRELOAD: null}}")) {
    for (const char* shared : {"timeout", "expect", "mounts", "network"}) {
      if (to_lower(entry.key) != shared) continue;
      entry.key_place.fail(fmt::format("`{}` applies to both sides, so a baseline cannot set it", shared),
                           "Move it to the top level.");
    }
  }
  fragment.allow_keys(side_keys(), "`baseline`");
  read_side(fragment, neighbours, side);
}

Node parse_file(const fs::path& file) { return yaml::parse(read_text_file(file, yaml::largest_document), file); }

Side read_named_baseline(const Node& node, const Neighbours* neighbours) {
  if (neighbours == nullptr) node.fail("the baseline is not included");
  const fs::path file = at_node(node, [&] { return neighbours->locate(node.as_text("baseline: good.yaml")); });
  const Neighbours its_own{file.parent_path(), neighbours->builder, neighbours->purpose, neighbours->file_names};
  return read_own(parse_file(file), &its_own).own;
}

Manifest read_root(const Node& root, const Neighbours* neighbours) {
  Manifest manifest = read_own(root, neighbours);
  const Node* baseline = root.find("baseline");
  if (baseline == nullptr || baseline->is_null()) return manifest;
  if (baseline->is_text()) {
    manifest.baseline = read_named_baseline(*baseline, neighbours);
  } else {
    manifest.baseline = manifest.own;
    read_fragment(*baseline, neighbours, *manifest.baseline);
  }
  // It stays in a virtual machine though a search or `pack --minimal` takes its last setting away.
  manifest.in_vm = uses_machine(manifest) || (baseline->is_map() && asks_for_machine(*baseline));
  return manifest;
}

}  // namespace

Manifest read_manifest(const fs::path& file, images::Builder& builder, Purpose purpose) {
  const Node root = parse_file(file);
  FileNames names;
  const Neighbours neighbours{fs::weakly_canonical(fs::absolute(file).parent_path()), builder, purpose, names};
  Manifest manifest = read_root(root, &neighbours);
  manifest.file_names = std::move(names);
  return manifest;
}

Manifest read_resolved_manifest(const Json& document, const std::string& origin) {
  return read_root(yaml::from_json(document, origin), nullptr);
}

void lay_over(const Node& fragment, Side& side) { read_fragment(fragment, nullptr, side); }

}  // namespace reprobox
