#include "runner/formats/record/record.hpp"

#include <ctime>
#include <random>

#include "runner/formats/manifest/reader.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {

REPROBOX_DEFINE_JSON(Tally, runs, failures)
REPROBOX_DEFINE_JSON(LoggedTrial, stage, mix, verdict, outcome, seconds, cut_short, node)
REPROBOX_DEFINE_JSON(DifferentCrash, cause, frames)
REPROBOX_DEFINE_JSON(Replay, of, matches, recorded, host_differences)
REPROBOX_DEFINE_JSON(Bisection, status, reason, stopped, flaky, trials, unresolved, deltas, causes, different_crashes,
                     fix, fix_values, kept, suspects, ruled_out_items, mechanism, bad_side, good_side, cause_runs,
                     fix_runs, log, lessons)

namespace {

// Calls `visit` with the key and the member of everything but the manifest.
template <typename AnyRecord, typename Visit>
void each_member(AnyRecord& record, const Visit& visit) {
  visit("record", record.id);
  visit("created", record.created);
  visit("version", record.version);
  visit("command", record.command);
  visit("seconds", record.seconds);
  visit("unconfined", record.unconfined);
  visit("lock", record.lock);
  visit("host", record.host);
  visit("nodes", record.nodes);
  visit("outcome", record.outcome);
  visit("as_expected", record.as_expected);
  visit("repeat", record.repeat);
  visit("replay", record.replay);
  visit("bisect", record.bisect);
  visit("explore", record.explore);
}

void check_record_format(const Json& document, const std::string& origin) {
  if (!document.is_object() || !document.contains("format") || !document.contains("manifest"))
    throw Error(Fault::input, origin + " is not a record: it lacks `format` or `manifest`");
  if (!document.at("format").is_number_unsigned()) {
    throw Error(Fault::input, origin + " is damaged in `format`, which is not a whole number",
                "Another program may have rewritten it. Get a fresh copy.");
  }
  if (document.at("format") > record_format) {
    throw Error(Fault::input,
                fmt::format("{} has the newer format {}; this reprobox reads format {}", origin,
                            document.at("format").dump(), record_format),
                "Upgrade reprobox.");
  }
}

}  // namespace

Record start_record(std::string command, Manifest manifest) {
  std::random_device entropy("getentropy");
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> created{};
  std::strftime(created.data(), created.size(), "%FT%TZ", ::gmtime_r(&now, &utc));
  return {.id = fmt::format("{:08x}{:04x}", entropy(), entropy() & 0xffff),
          .created = created.data(),
          .version = REPROBOX_VERSION,
          .command = std::move(command),
          .manifest = std::move(manifest),
          .host = this_host()};
}

Json record_json(const Record& record) {
  Json document{{"format", record_format}, {"manifest", manifest_json(record.manifest)}};
  each_member(record, [&](const char* key, const auto& member) {
    if (Json value = member; !value.empty()) document[key] = std::move(value);
  });
  return document;
}

Record read_record(const Json& document, const std::string& origin) {
  check_record_format(document, origin);
  Record record{.manifest = read_resolved_manifest(document.at("manifest"), origin)};
  each_member(record, [&](const char* key, auto& member) {
    try {
      if (document.contains(key)) document.at(key).get_to(member);
    } catch (const Json::exception& error) {
      throw Error(Fault::input, fmt::format("{} is damaged in `{}`: {}", origin, key, error.what()),
                  "Get a fresh copy.");
    }
  });
  // The id is shown in commands for the reader to type.
  if (record.id.size() > 64 || record.id.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(Fault::input, origin + " is damaged: its id is not hexadecimal", "Get a fresh copy.");
  }
  return record;
}

Strings blobs_needed(const Record& record) {
  Strings hashes = stored_files(record.manifest);
  if (!record.lock) return hashes;
  for (const images::Pins& pins : {record.lock->own, record.lock->baseline.value_or(images::Pins())}) {
    std::ranges::copy(images::package_files(pins), std::back_inserter(hashes));
  }
  return hashes;
}

std::string outcome_words(const sandbox::Outcome& outcome) {
  if (outcome.kind == sandbox::Kind::crash && outcome.signal) return printable_line(*outcome.signal, 20);
  if (outcome.kind != sandbox::Kind::fail || !outcome.exit) return sandbox::kind_name(outcome.kind);
  return outcome.exit == 0 ? "wrong output" : fmt::format("exit {}", *outcome.exit);
}

}  // namespace reprobox
