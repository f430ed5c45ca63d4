#include "runner/diagnose/explore/catalogue.hpp"

#include <algorithm>
#include <set>

#include "runner/formats/manifest/reader.hpp"
#include "runner/formats/yaml/parse.hpp"

namespace reprobox::embedded {
std::string_view catalogue();
}

namespace reprobox::explore {
namespace {

constexpr std::uint64_t catalogue_format = 1;
constexpr std::string_view entry_example = "- {name: C locale, change: {env: {LC_ALL: C}}}";

Goal read_goal(const yaml::Node& node) {
  const std::string word = to_lower(node.as_text("seeks: failure"));
  if (word != "failure" && word != "pass") node.fail("`seeks` is `failure` or `pass`", "Leave it out for both.");
  return word == "pass" ? Goal::pass : Goal::failure;
}

Entry read_entry(const yaml::Node& node, const std::string& topic) {
  node.as_map(entry_example);
  node.allow_keys({"name", "seeks", "arch", "needs", "preload", "change", "steadies", "seeds"}, "an entry");
  const yaml::Node* name = node.find("name");
  if (name == nullptr) node.fail("this entry has no `name`", std::string(entry_example));
  Entry entry{.name = name->as_text(entry_example), .topic = to_lower(topic)};
  if (const yaml::Node* seeks = node.find("seeks")) entry.seeks = read_goal(*seeks);
  if (const yaml::Node* arch = node.find("arch")) entry.arch = images::read_arch(arch->as_text("arch: amd64"));
  if (const yaml::Node* needs = node.find("needs")) entry.needs = needs->as_texts("needs: [libjemalloc2]");
  if (const yaml::Node* preload = node.find("preload")) entry.preload = preload->as_text("preload: libjemalloc.so.2");
  if (const yaml::Node* change = node.find("change")) {
    change->as_map(entry_example);
    change->allow_keys({"os", "cpu", "env", "limits", "system", "syscalls", "machine"}, "`change`");
    Side checked;
    lay_over(*change, checked);
    entry.change = *change;
  }
  if (const yaml::Node* steadies = node.find("steadies")) entry.steadies = steadies->as_flag();
  if (const yaml::Node* seeds = node.find("seeds")) {
    entry.seeds = seeds->as_texts("seeds: [PYTHONHASHSEED]");
    const auto is_name = [](const std::string& seed) { return !seed.empty() && !contains(seed, "="); };
    if (!std::ranges::all_of(entry.seeds, is_name))
      seeds->fail("`seeds` holds names of variables", "Leave out their values.");
  }
  if ((entry.steadies || !entry.seeds.empty()) && (!entry.needs.empty() || entry.change.find("os") != nullptr)) {
    node.fail("an entry with `steadies` or `seeds` cannot change packages", "Leave out `needs` and `os`.");
  }
  if (entry.needs.empty() && entry.preload.empty() && entry.change.items.empty() && entry.seeds.empty()) {
    node.fail("this entry changes nothing", "Give it a `change`, a `preload`, `needs` or `seeds`.");
  }
  return entry;
}

}  // namespace

Catalogue read_catalogue(std::string text, std::string name) {
  const yaml::Node root = yaml::parse(std::move(text), std::move(name));
  constexpr std::string_view example = "topics: {mine: [{name: C locale, change: {env: {LC_ALL: C}}}]}";
  root.as_map(example);
  if (const yaml::Node* format = root.find("format")) {
    if (parse_number(format->as_text("format: 1")) != catalogue_format) {
      format->fail("this reprobox reads catalogues of format 1", "If this one is newer, upgrade reprobox.");
    }
  }
  root.allow_keys({"format", "topics"}, "a catalogue");
  const yaml::Node* topics = root.find("topics");
  if (topics == nullptr) root.fail("the catalogue has no `topics`", std::string(example));
  Catalogue catalogue;
  std::set<std::string> names;
  for (const yaml::Node& topic : topics->as_map(example)) {
    if (!topic.is_list()) topic.fail("a topic is a list of entries", std::string(entry_example));
    for (const yaml::Node& node : topic.items) {
      catalogue.push_back(read_entry(node, topic.key));
      if (!names.insert(catalogue.back().name).second) node.fail("an earlier entry has this name", "Rename one.");
    }
  }
  return catalogue;
}

Catalogue built_in_catalogue() { return read_catalogue(std::string(embedded::catalogue()), "catalogue.yaml"); }

}  // namespace reprobox::explore
