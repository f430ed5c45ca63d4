#include "runner/model/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "images/build/ecosystems.hpp"
#include "runner/formats/manifest/settings.hpp"

namespace reprobox {
namespace {

constexpr std::size_t widest_value = 100;

// {0} is the name in the id, and {1} the value.
struct Wording {
  std::string subject;
  std::string nothing;  // what null means
  std::string noun;     // for counting
  std::string set;
  std::string unset;
};

std::map<std::string, Wording> wordings_by_kind() {
  std::map<std::string, Wording> table{
      {"env", {"{0}", "not set", "variable", "{0}={1}", "unset {0}"}},
      {"file", {"{0}", "absent", "file", "let {0} be {1}", "remove {0}"}},
      {"limit", {"the {0} limit", "the default", "limit", "limits: {{{0}: {1}}}", "limits: {{{0}: {1}}}"}},
      {"system", {"the {0} setting", "the default", "setting", "system: {{{0}: {1}}}", "system: {{{0}: {1}}}"}},
      {"syscall", {"the system call {0}", "allowed", "syscall rule", "syscalls: {{{0}: {1}}}", "allow the call {0}"}},
      {"os", {"the OS", "none", "", "os: {1}", "os: {1}"}},
      {"arch", {"the architecture", "native", "", "arch: {1}", "arch: {1}"}},
      {"cpu", {"the CPU", "native", "", "cpu: {1}", "cpu: native"}},
      {"setup", {"the setup", "none", "", "setup: {1}", "leave the setup out"}},
      {"script", {"the script", "none", "", "script: {1}", "script: {1}"}},
  };
  for (const images::Ecosystem& ecosystem : images::ecosystems()) {
    const std::string name(ecosystem.name);
    const std::string subject = name + " package {0}";
    table[name] = {subject, "not installed", "package", name + ": {0}" + std::string(ecosystem.equals) + "{1}",
                   "remove " + subject};
  }
  return table;
}

const Wording& wording_of(const std::string& id) {
  static const std::map<std::string, Wording> table = wordings_by_kind();
  static const Wording unknown{"{0}", "not there", "difference", "{0}: {1}", "remove {0}"};
  const auto found = table.find(kind_of(id));
  return found == table.end() ? unknown : found->second;
}

std::string describe_file(const Json& file) {
  const auto field = [&](const char* key) { return value_text(file.at(key)); };
  if (file.contains("default")) return "as the image has it";
  if (file.contains("link")) return "a link to " + field("link");
  const std::string mode = file.contains("mode") ? " with mode " + field("mode") : "";
  if (file.contains("folder")) return "a folder" + mode;
  if (file.contains("text")) return fmt::format("the text \"{}\"{}", printable_line(field("text"), 40), mode);
  if (file.contains("sha256")) return fmt::format("the file {}{}", field("sha256").substr(0, 8), mode);
  return file.contains("from") ? "a copy of " + field("from") : json_text(file);
}

std::string describe_items(const Delta& delta) {
  const std::string_view joint = delta.any_item ? "or" : "and";
  const auto named = [&](Strings items) {
    std::ranges::replace(items, std::string(), std::string("an empty item"));
    return listed(items, joint);
  };
  const auto was_there = [&](const std::string& item) {
    return !delta.good.is_null() && std::ranges::count(split(value_text(delta.good), ": "), item) > 0;
  };
  Strings parts;
  if (!delta.narrowed.empty()) {
    parts.push_back(std::ranges::all_of(delta.narrowed, was_there)
                        ? fmt::format("has {} earlier", named(delta.narrowed))
                        : "contains " + named(delta.narrowed));
  }
  if (!delta.lacks.empty()) parts.push_back("lacks " + named(delta.lacks));
  return printable_line(fmt::format("{} {}", subject_of(delta.id), listed(parts, joint)));
}

}  // namespace

std::string subject_of(const std::string& id) {
  return printable_line(fmt::format(fmt::runtime(wording_of(id).subject), name_of(id)));
}

std::string describe_value(const std::string& id, const Json& value) {
  if (value.is_null()) {
    const Setting* setting = find_setting(id);
    return setting != nullptr ? value_text(setting->default_value) : wording_of(id).nothing;
  }
  if (value.is_string() && value_text(value).empty()) return "empty";
  if (value.is_array() && std::ranges::all_of(value, &Json::is_string)) {
    return printable_line(shell_command(value), widest_value);
  }
  return printable_line(value.is_object() ? describe_file(value) : value_text(value), widest_value);
}

std::pair<std::string, std::string> describe_values(const Delta& delta) {
  std::pair words(describe_value(delta.id, delta.good), describe_value(delta.id, delta.bad));
  if (words.first != words.second) return words;
  const bool both_text = delta.good.is_string() && delta.bad.is_string();
  const std::string good = both_text ? value_text(delta.good) : json_text(delta.good);
  const std::string bad = both_text ? value_text(delta.bad) : json_text(delta.bad);
  constexpr std::size_t lead_in = 30;
  const std::size_t shared = std::ranges::mismatch(good, bad).in1 - good.begin();
  std::size_t start = shared - std::min(shared, lead_in);
  while (start > 0 && (good[start] & 0xc0) == 0x80) --start;  // not inside a character
  const std::string dots = start > 0 ? "..." : "";
  return {printable_line(dots + good.substr(start), widest_value),
          printable_line(dots + bad.substr(start), widest_value)};
}

std::string describe_delta(const Delta& delta) {
  if (!delta.narrowed.empty() || !delta.lacks.empty()) return describe_items(delta);
  const std::string subject = subject_of(delta.id);
  const std::string kind = kind_of(delta.id);
  const auto [good, bad] = describe_values(delta);
  if (kind == "setup" || kind == "script") return fmt::format("{} is `{}`, not `{}`", subject, bad, good);
  if (kind == "syscall" && !delta.bad.is_null()) return fmt::format("{} fails with {}", subject, bad);
  const bool has_default = find_setting(delta.id) != nullptr || kind == "cpu";
  if (has_default || (!delta.good.is_null() && !delta.bad.is_null())) {
    return fmt::format("{} is {}, not {}", subject, bad, good);
  }
  return fmt::format("{} is {} (on the good side: {})", subject, bad, good);
}

std::string describe_setting(const std::string& id, const Json& value) {
  const Wording& wording = wording_of(id);
  const bool to_paste = kind_of(id) == "env" && !value.is_null();
  const std::string text = to_paste ? shell_word(value_text(value)) : describe_value(id, value);
  const std::string name = kind_of(id) == "env" ? shell_word(name_of(id)) : name_of(id);
  return printable_line(fmt::format(fmt::runtime(value.is_null() ? wording.unset : wording.set), name, text));
}

std::string count_by_kind(const Strings& ids, std::string_view adjective) {
  std::map<std::string, Strings> by_noun;
  for (const std::string& id : ids) by_noun[wording_of(id).noun].push_back(id);
  Strings parts;
  for (const auto& [noun, members] : by_noun) {
    if (noun.empty() || members.size() <= 2) {
      std::ranges::transform(members, std::back_inserter(parts), subject_of);
    } else {
      parts.insert(parts.begin(), counted(members.size(), std::string(adjective) + noun));
    }
  }
  return listed(parts);
}

}  // namespace reprobox
