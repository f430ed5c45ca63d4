#include "runner/model/wording.hpp"

#include <fmt/core.h>

#include <re2/re2.h>
#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "runner/model/delta_kinds.hpp"
#include "runner/model/surroundings.hpp"

namespace reprobox {
namespace {

constexpr std::size_t widest_value = 100;

const KindWords& wording_of(const DeltaId& id) { return row_of(id.kind()).words; }

// The owner of a project knows it by another path than /work.
bool is_whole_source(const DeltaId& id) { return id.kind() == DeltaKind::git && id.name() == work_folder; }

// One word that a shell reads back exactly. Quotes alone would show a tab or an invisible character as something else.
std::string word_to_paste(const std::string& text) {
  static const RE2 unseen(R"([\p{C}\p{Zl}\p{Zp}\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}])");
  if (printable_line(text) == text && !RE2::PartialMatch(text, unseen)) return shell_word(text);
  static const std::map<char, std::string> escapes{
      {'\t', "\\t"}, {'\n', "\\n"}, {'\r', "\\r"}, {'\'', "\\'"}, {'\\', "\\\\"}};
  std::string word = "$'";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (escapes.contains(letter)) {
      word += escapes.at(letter);
    } else {
      word += byte >= ' ' && byte < 0x7f ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
    }
  }
  return word + "'";
}

std::string describe_file(const Json& file) {
  const auto field = [&](const char* key) { return value_text(file.at(key)); };
  if (file.contains("default")) return "as the image has it";
  if (is_local_file(file)) return field("local");
  if (file.contains("link")) return "a link to " + field("link");
  const std::string mode = file.contains("mode") ? " with mode " + field("mode") : "";
  if (file.contains("folder")) return "a folder" + mode;
  if (file.contains("text")) return fmt::format("the text \"{}\"{}", printable_line(field("text"), 40), mode);
  if (file.contains("name")) return "a copy of " + field("name") + mode;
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

std::string subject_of(const DeltaId& id) {
  if (is_whole_source(id)) return "the source";
  return printable_line(fmt::format(fmt::runtime(wording_of(id).subject), id.name()));
}

std::string describe_value(const DeltaId& id, const Json& value) {
  if (value.is_null()) {
    const Setting* setting = find_setting(id);
    return setting != nullptr ? value_text(setting->default_value) : std::string(wording_of(id).nothing);
  }
  if (id.kind() == DeltaKind::git && value.contains("commit")) {
    return printable_line(fmt::format("commit {}{}", value_text(value["commit"]).substr(0, 12),
                                      value.contains("edited") ? " with edits" : ""));
  }
  if (id == "machine:kernel" && images::is_stored(value_text(value))) {
    return printable_line(fs::path(value_text(value)).filename().native(), widest_value);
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

namespace {

std::string describe_lines(const Delta& delta) {
  if (delta.lines.size() == 1) return fmt::format("in {}, {}", subject_of(delta.id), describe_line(delta.lines[0]));
  return fmt::format("{} differs in {}{}", subject_of(delta.id), counted(delta.lines.size(), "line"),
                     delta.any_item ? " that matter apart" : " that matter together");
}

std::string delta_words(const Delta& delta, bool has_aside) {
  if (!delta.narrowed.empty() || !delta.lacks.empty()) return describe_items(delta);
  if (!delta.lines.empty()) return describe_lines(delta);
  const std::string subject = subject_of(delta.id) + (delta.only_builds ? ", as a build tool," : "");
  const DeltaKind kind = delta.id.kind();
  const auto [good, bad] = describe_values(delta);
  if (kind == DeltaKind::setup || kind == DeltaKind::script)
    return fmt::format("{} is `{}`, not `{}`", subject, bad, good);
  if (kind == DeltaKind::file && is_local_file(delta.bad) && !delta.good.is_null())
    return subject + " has edits that are not committed";
  if (delta.id == clock_id) {
    const auto time = [](const std::string& value) { return parse_moment(value) ? value : "the present time"; };
    return fmt::format("the clock shows {}, not {}", time(bad), time(good));
  }
  if (kind == DeltaKind::syscall && !delta.bad.is_null()) return fmt::format("{} fails with {}", subject, bad);
  const bool has_default = find_setting(delta.id) != nullptr || kind == DeltaKind::cpu || kind == DeltaKind::sysctl;
  if (has_default || (!delta.good.is_null() && !delta.bad.is_null())) {
    return fmt::format("{} is {}, not {}", subject, bad, good);
  }
  return has_aside ? fmt::format("{} is {} (on the good side: {})", subject, bad, good)
                   : fmt::format("{} is {}", subject, bad);
}

}  // namespace

std::string describe_delta(const Delta& delta) { return delta_words(delta, true); }

std::string describe_bad_side(const Delta& delta) { return delta_words(delta, false); }

std::string describe_setting(const DeltaId& id, const Json& value) {
  if (is_whole_source(id) && !value.is_null()) return "go back to " + describe_value(id, value);
  const KindWords& wording = wording_of(id);
  const bool to_paste = id.kind() == DeltaKind::env && !value.is_null();
  const std::string text = to_paste ? word_to_paste(value_text(value)) : describe_value(id, value);
  const std::string name = id.kind() == DeltaKind::env ? shell_word(id.name()) : id.name();
  return printable_line(fmt::format(fmt::runtime(value.is_null() ? wording.unset : wording.set), name, text));
}

Strings flip_lines(const Deltas& flip, bool towards_pass) {
  Strings lines;
  for (const Delta& delta : flip) {
    lines.push_back((lines.empty() ? "" : "and ") + describe_setting(delta.id, towards_pass ? delta.good : delta.bad));
    if (!delta.with.empty()) lines.back() += ", which moves or adds " + counted(delta.with.size(), "other package");
  }
  return lines;
}

std::string count_by_kind(const DeltaIds& ids, std::string_view adjective) {
  std::map<std::string, DeltaIds> by_noun;
  for (const DeltaId& id : ids) by_noun[std::string(wording_of(id).noun)].push_back(id);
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
