#include "runner/formats/record/record_json.hpp"

#include "runner/formats/manifest/reader.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "runner/formats/record/raw_bytes.hpp"
#include "sandbox/base/json_keys.hpp"

namespace reprobox {

REPROBOX_JSON_KEYS(HostFacts) {
  keys.required("kernel", value.kernel);
  keys.required("arch", value.arch);
  keys.required("cpu", value.cpu);
  keys.required("cpu_flags", value.cpu_flags);
  keys.required("cpus", value.cpus);
}

REPROBOX_JSON_KEYS(Retry) {
  keys.required("id", value.id);
  keys.required("value", value.value);
  keys.required("matches", value.matches);
}

REPROBOX_JSON_KEYS(Replay) {
  keys.required("of", value.of);
  keys.required("matches", value.matches);
  keys.required("recorded", value.recorded);
  keys.required("host_differences", value.host_differences);
  keys.optional("retries", value.retries);
}

namespace {

// The parts that hold the user's own names and values, which must come back byte for byte.
constexpr std::array exact_parts{"manifest", "bisect", "explore"};

// All but the format, the manifest, and what is written into the outcome.
template <typename Keys, typename AnyRecord>
void record_keys(Keys&& keys, AnyRecord& record) {
  keys.required("record", record.id);
  keys.required("created", record.created);
  keys.required("version", record.version);
  keys.required("command", record.command);
  keys.required("seconds", record.seconds);
  keys.required("unconfined", record.unconfined);
  keys.required("host", record.host);
  keys.optional("lock", record.lock);
  keys.optional("nodes", record.nodes);
  keys.optional("outcome", record.outcome);
  keys.optional("as_expected", record.as_expected);
  keys.optional("repeat", record.repeat);
  keys.optional("replay", record.replay);
  keys.optional("bisect", record.bisect);
  keys.optional("explore", record.explore);
}

// Reads like KeyReader, and says in which key a fault lies.
struct TopLevelReader {
  const Json& document;
  const std::string& origin;

  template <typename Value>
  void required(const char* key, Value& value) const {
    if (!document.contains(key)) {
      throw Error(Fault::input, fmt::format("{} is damaged: the key `{}` is missing", origin, key),
                  "Get a fresh copy.");
    }
    optional(key, value);
  }
  template <typename Value>
  void optional(const char* key, Value& value) const {
    try {
      KeyReader(document).optional(key, value);
    } catch (const std::exception& error) {
      throw Error(Fault::input, fmt::format("{} is damaged in `{}`: {}", origin, key, error.what()),
                  "Get a fresh copy.");
    }
  }
};

Record read_unescaped(const Json& document, const std::string& origin) {
  Record record{.manifest = read_resolved_manifest(document.at("manifest"), origin)};
  record_keys(TopLevelReader{document, origin}, record);
  if (record.outcome) {
    const TopLevelReader outcome{document.at("outcome"), origin};
    outcome.optional("failure", record.failure);
    outcome.optional("python_stack", record.python_stack);
    outcome.optional("memcheck", record.memcheck);
  }
  // The id is shown in commands for the reader to type.
  if (record.id.size() > 64 || record.id.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(Fault::input, origin + " is damaged: its id is not hexadecimal", "Get a fresh copy.");
  }
  if (record.explore) record.explore->evidence.resize(record.explore->flips.size());
  return record;
}

}  // namespace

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

Json record_json(const Record& record) {
  Json document;
  record_keys(KeyWriter(document), record);
  document["format"] = static_cast<unsigned>(record_format);
  document["manifest"] = manifest_json(record.manifest);
  if (record.as_expected) document["as_expected"] = *record.as_expected;
  if (record.outcome && record.failure) document["outcome"]["failure"] = *record.failure;
  if (record.outcome && !record.python_stack.empty()) document["outcome"]["python_stack"] = record.python_stack;
  if (record.outcome && record.memcheck) document["outcome"]["memcheck"] = *record.memcheck;
  const auto needs_escapes = [&](const char* part) { return document.contains(part) && has_raw_bytes(document[part]); };
  if (std::ranges::none_of(exact_parts, needs_escapes)) return document;
  document["escaped_bytes"] = true;
  for (const char* part : exact_parts) {
    if (document.contains(part)) document[part] = escape_raw_bytes(document[part]);
  }
  return document;
}

Record read_record(const Json& document, const std::string& origin) {
  check_record_format(document, origin);
  if (!document.contains("escaped_bytes")) return read_unescaped(document, origin);
  Json exact = document;
  for (const char* part : exact_parts) {
    if (exact.contains(part)) exact[part] = restore_raw_bytes(exact[part]);
  }
  return read_unescaped(exact, origin);
}

}  // namespace reprobox
