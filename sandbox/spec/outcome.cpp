#include "sandbox/spec/outcome.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "sandbox/base/error.hpp"
#include "sandbox/base/json_keys.hpp"

namespace reprobox::sandbox {

NLOHMANN_JSON_SERIALIZE_ENUM(Kind, {{Kind::error, "error"},
                                    {Kind::pass, "pass"},
                                    {Kind::fail, "fail"},
                                    {Kind::crash, "crash"},
                                    {Kind::timeout, "timeout"},
                                    {Kind::panic, "panic"},
                                    {Kind::out_of_memory, "out_of_memory"}})
REPROBOX_JSON_KEYS(Frame) {
  keys.required("function", value.function);
  keys.required("module", value.module);
  keys.added("path", value.path);
  keys.added("file", value.file);
  keys.added("line", value.line);
}

namespace {

// The first records have sentences alone. These are their words, whatever is said today.
std::optional<Setting> setting_in_old_sentence(std::string_view sentence) {
  static constexpr std::pair<std::string_view, Setting> beginnings[] = {
      {"Memory is not limited", Setting::memory},
      {"The limit on processes ", Setting::processes},
      {"The limit on stack ", Setting::stack},
      {"The limit on nofile ", Setting::nofile},
      {"The limit on file_size ", Setting::file_size},
      {"The limit on address_space ", Setting::address_space},
      {"The script gets ", Setting::cpus},
      {"Addresses are not randomised", Setting::aslr}};
  for (const auto& [beginning, setting] : beginnings) {
    if (sentence.starts_with(beginning)) return setting;
  }
  return std::nullopt;
}

// "missing_settings" has an id or null for each sentence of "missing".
std::vector<Missing> read_missing(const Json& outcome) {
  std::vector<Missing> missing;
  const auto ids = outcome.find("missing_settings");
  for (const std::string& sentence : outcome.value("missing", Strings{})) {
    if (ids == outcome.end()) {
      missing.emplace_back(sentence, setting_in_old_sentence(sentence));
    } else {
      const Json& id = ids->at(missing.size());
      missing.emplace_back(sentence, id.is_null() ? std::nullopt : setting_with_id(id.get<std::string>()));
    }
  }
  return missing;
}

}  // namespace

void to_json(Json& out, const Outcome& value) {
  out = {{"kind", value.kind},           {"exit", value.exit},
         {"signal", value.signal},       {"seconds", value.duration},
         {"stdout", value.out},          {"stderr", value.err},
         {"truncated", value.truncated}, {"stdout_sha256", value.out_sha256},
         {"frames", value.frames}};
  if (value.failed_alone) out["failed_alone"] = true;
  if (!value.process.empty()) out["process"] = value.process;
  if (value.activity) out["activity"] = value.activity;
  if (!value.error.empty()) out["error"] = value.error;
  if (!value.remedy.empty()) out["remedy"] = value.remedy;
  if (value.unsupported) out["unsupported"] = true;
  if (value.impossible) out["impossible"] = true;
  if (!value.matched.empty()) out["matched"] = value.matched;
  for (const Missing& entry : value.missing) {
    out["missing"].push_back(entry.sentence);
    out["missing_settings"].push_back(entry.setting ? Json(setting_id(*entry.setting)) : Json());
  }
}

void from_json(const Json& in, Outcome& value) {
  const auto read = [&](const char* key, auto& member) {
    if (in.contains(key)) in.at(key).get_to(member);
  };
  in.at("kind").get_to(value.kind);
  read("exit", value.exit);
  read("signal", value.signal);
  read("seconds", value.duration);
  read("stdout", value.out);
  read("stderr", value.err);
  read("truncated", value.truncated);
  read("stdout_sha256", value.out_sha256);
  read("frames", value.frames);
  read("failed_alone", value.failed_alone);
  read("process", value.process);
  read("activity", value.activity);
  read("error", value.error);
  read("remedy", value.remedy);
  read("unsupported", value.unsupported);
  read("impossible", value.impossible);
  read("matched", value.matched);
  value.missing = read_missing(in);
}

void require_started(const Outcome& outcome) {
  if (outcome.unsupported) throw Unsupported(outcome.error, outcome.remedy);
  if (outcome.impossible) throw Error(Fault::environment, outcome.error, outcome.remedy);
  if (outcome.kind == Kind::error) throw Error(Fault::machine, outcome.error, outcome.remedy);
}

std::string kind_name(Kind kind) { return Json(kind); }

std::string signal_name(int number) {
  const char* name = ::sigabbrev_np(number);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("SIG{}", number);
}

std::optional<int> signal_number(std::string_view name) {
  const std::string upper = to_upper(name);
  for (int number = 1; number < NSIG; ++number) {
    const std::string known = signal_name(number);
    if (known == upper || known.substr(3) == upper || std::to_string(number) == upper) return number;
  }
  return std::nullopt;
}

}  // namespace reprobox::sandbox
