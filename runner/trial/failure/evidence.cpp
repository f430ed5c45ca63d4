#include "runner/trial/failure/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

constexpr std::array phase_names = {"build", "setup", "script"};
constexpr std::array weight_names = {"log", "warning", "plain", "complaint", "alarm", "diagnostic", "error"};

[[noreturn]] void refuse_evidence(std::string_view what) {
  throw Error(Fault::input, fmt::format("the record's evidence of the failure has {}", what),
              "Start the search again.");
}

template <typename Enum, typename Names>
Enum named_in(const Names& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) refuse_evidence(fmt::format("the unknown name '{}'", printable_line(name, 40)));
  return static_cast<Enum>(found - names.begin());
}

// Thousands of hashes are one string, so that they take one line of a record.
std::string hashes_text(const std::set<std::uint32_t>& hashes) {
  std::string text;
  for (const std::uint32_t hash : hashes) text += fmt::format("{}{:x}", text.empty() ? "" : " ", hash);
  return text;
}

std::set<std::uint32_t> hashes_in(const Json& text) {
  std::set<std::uint32_t> hashes;
  for (const std::string& word : split(text.get<std::string>())) {
    std::uint32_t hash = 0;
    // Redaction may have replaced some, which only makes comparisons stricter.
    if (std::from_chars(word.data(), word.data() + word.size(), hash, 16).ec == std::errc()) hashes.insert(hash);
  }
  return hashes;
}

Json clues_json(const std::vector<Clue>& clues) {
  Json list = Json::array();
  for (const Clue& clue : clues) {
    Json& out = list.emplace_back(
        Json{{"text", clue.text}, {"weight", weight_names.at(static_cast<std::size_t>(clue.weight))}});
    if (clue.on_stderr) out["stderr"] = true;
    if (!clue.test.empty()) out["test"] = clue.test;
    if (clue.site != Site())
      out["site"] = {{"file", clue.site.file}, {"position", clue.site.position}, {"code", clue.site.code}};
    if (!clue.steady) out["steady"] = false;
    if (clue.harmless) out["harmless"] = true;
  }
  return list;
}

std::vector<Clue> clues_in(const Json& list) {
  std::vector<Clue> clues;
  for (const Json& in : list.get_ref<const Json::array_t&>()) {
    const Json site = in.value("site", Json::object());
    clues.push_back({.text = in.at("text"),
                     .weight = named_in<Weight>(weight_names, in.at("weight")),
                     .on_stderr = in.value("stderr", false),
                     .test = in.value("test", ""),
                     .site = {site.value("file", ""), site.value("position", ""), site.value("code", "")},
                     .steady = in.value("steady", true),
                     .harmless = in.value("harmless", false)});
  }
  return clues;
}

}  // namespace

void to_json(Json& out, const FailureEvidence& value) {
  out = {{"failing_runs", value.failing_runs},
         {"phase", phase_names.at(static_cast<std::size_t>(value.ending.phase))},
         {"timed_out", value.ending.timed_out},
         {"signal", value.ending.signal},
         {"exit", value.ending.exit},
         {"lines", clues_json(value.lines)},
         {"tests", clues_json(value.tests)},
         {"failing_output", hashes_text(value.failing_output)},
         {"passing_runs", value.passing.runs},
         {"passing_ever", hashes_text(value.passing.ever)},
         {"passing_always", hashes_text(value.passing.always)},
         {"open_doubts", hashes_text(value.open_doubts)},
         {"closed_doubts", hashes_text(value.closed_doubts)}};
}

void from_json(const Json& in, FailureEvidence& value) {
  value = {.failing_runs = in.at("failing_runs"),
           .ending = {named_in<Phase>(phase_names, in.at("phase")), in.at("timed_out"),
                      in.at("signal").get<std::optional<std::string>>(), in.at("exit").get<std::optional<int>>()},
           .lines = clues_in(in.at("lines")),
           .tests = clues_in(in.at("tests")),
           .failing_output = hashes_in(in.at("failing_output")),
           .passing = {in.at("passing_runs"), hashes_in(in.at("passing_ever")), hashes_in(in.at("passing_always"))},
           .open_doubts = hashes_in(in.at("open_doubts")),
           .closed_doubts = hashes_in(in.at("closed_doubts"))};
  if (value.lines.size() > most_known_lines) refuse_evidence(fmt::format("more than {} lines", most_known_lines));
}

}  // namespace reprobox
