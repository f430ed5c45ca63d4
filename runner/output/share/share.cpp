#include "runner/output/share/share.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "images/pins/stored_file.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "runner/formats/record/record_json.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

// Keeps two secret values apart, or the difference between the sides would vanish with them.
constexpr std::string_view other_redacted = "<redacted> (another value)";

// Our own words. A password that happens to be "crash" must not rewrite them.
bool is_fixed_vocabulary(const std::string& key) {
  static const std::set<std::string> keys{"kind", "signal", "status", "verdict",  "mix",       "mode",     "phase",
                                          "sign", "seeks",  "of",     "recorded", "last_good", "first_bad"};
  return keys.contains(key);
}

// To a shell, a bare <redacted> is two redirections.
std::string quote_markers_for_shell(const std::string& script) {
  if (script.starts_with("#!") && !contains(first_line(script), "sh")) return script;
  std::string result;
  char closer = 0;  // of the quotes or the comment that we are in
  for (std::size_t at = 0; at < script.size(); ++at) {
    const char letter = script[at];
    if (closer == 0 && script.compare(at, redacted.size(), redacted) == 0) {
      result += fmt::format("'{}'", redacted);
      at += redacted.size() - 1;
      continue;
    }
    result += letter;
    if (letter == '\\' && (closer == 0 || closer == '"') && at + 1 < script.size()) {
      result += script[++at];
    } else if (closer != 0) {
      if (letter == closer) closer = 0;
    } else if (letter == '\'' || letter == '"') {
      closer = letter;
    } else if (letter == '#' && (at == 0 || std::isspace(static_cast<unsigned char>(script[at - 1])) != 0)) {
      closer = '\n';
    }
  }
  return result;
}

class RecordRedaction {
 public:
  RecordRedaction(const Record& record, images::Store& store, Redactor& redactor)
      : own_(record.manifest.own.environment), store_(store), redactor_(redactor) {
    // An image may have accounts of its own, and their folders cannot be renamed.
    const std::string& root = record.manifest.own.request.os;
    const std::string os = root.substr(0, root.find(':'));
    hides_every_home_ = os != "docker" && os != "oci" && os != "tar";
    redactor_.machine().add_this_machine();
    for (const auto& [name, facts] : record.nodes) redactor_.machine().add_host(name);
    for (const Side& side : {record.manifest.own, good_side(record.manifest)}) learn_side(side);
    Json document = record_json(record);
    document.erase("lock");
    learn_strings(document);
  }

  void rewrite_manifest(Manifest& manifest) {
    manifest.name = redactor_.text(manifest.name);
    rewrite_side(manifest.own);
    if (manifest.baseline) rewrite_side(*manifest.baseline);
    if (manifest.expect.output) manifest.expect.output = redactor_.text(*manifest.expect.output);
    std::map<std::string, HostMount> mounts;
    for (const auto& [target, mount] : manifest.mounts)
      mounts[path(target)] = {redactor_.text(mount.host), mount.write};
    manifest.mounts = std::move(mounts);
  }

  // Of a lock, only an image's reference can name a machine.
  void rewrite_lock(images::Lock& lock) {
    rewrite_spec(lock.own.os);
    if (lock.baseline) rewrite_spec(lock.baseline->os);
  }

  // Goes by shape and not by a list of fields, so that a field which is added later is hidden too.
  // NOLINTNEXTLINE(misc-no-recursion): parse_json limits the depth
  Json rewrite(const Json& value) {
    if (value.is_string()) return id_or_text(value);
    if (!value.is_structured()) return value;
    Json result(value.type());
    const DeltaId delta(value.contains("id") ? value_text(value["id"]) : "");
    for (const auto& [key, item] : value.items()) {
      if (value.is_array()) {
        result.push_back(rewrite(item));
      } else if (is_fixed_vocabulary(key)) {
        result[key] = item;
      } else if (key == "sha256" && item.is_string()) {
        result[key] = blob(item);
      } else if (delta != DeltaId() && (key == "good" || key == "bad")) {
        result[key] = setting(delta, item);
      } else if ((key == "narrowed" || key == "lacks") && is_hidden_variable(delta)) {
        result[key] = Json::array();
      } else {
        result[id_or_text_key(key)] = contains(key, ":") ? setting(DeltaId(key), item) : rewrite(item);
      }
    }
    return result;
  }

 private:
  bool is_hidden_variable(const DeltaId& id) const { return id.kind() == DeltaKind::env && redactor_.hides(id.name()); }

  void learn_side(const Side& side) {
    for (const auto& [name, value] : entries_of(side.environment, DeltaKind::env)) {
      if (!value.is_string()) continue;
      redactor_.learn_variable(name, value);
      // In a root of its own, HOME is whatever the manifest made up.
      if (name == "HOME" && side.request.os == "host") redactor_.machine().add_home(value);
      if (name == "HOSTNAME") redactor_.machine().add_host(value);
      const auto file = side.environment.find(file_id((fs::path(work_folder) / value.get<std::string>()).native()));
      if (redactor_.hides(name) && file != side.environment.end()) secret_files_.insert(file->first);
    }
    for (const auto& [target, file] : entries_of(side.environment, DeltaKind::file)) {
      learn_string(target);
      if (!file.contains("sha256") || !store_.has_blob(file["sha256"])) continue;
      const std::string content = read_file(store_.blob(file["sha256"]));
      if (content.find('\0') == std::string::npos) learn_string(content);
    }
  }

  void learn_string(const std::string& text) {
    redactor_.learn_text(text);
    if (hides_every_home_) redactor_.machine().add_homes_in(text);
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  void learn_strings(const Json& value) {
    if (value.is_string()) learn_string(value);
    if (!value.is_structured()) return;
    for (const Json& item : value) learn_strings(item);
  }

  std::string path(const std::string& target) { return fs::path(work_folder) / redactor_.text(target); }
  std::string id_or_text_key(const std::string& key) {
    return key.starts_with("file:/") ? "file:" + path(DeltaId(key).name()) : key;
  }
  std::string id_or_text(const std::string& text) {
    if (own_.contains(DeltaId(text)) || text.starts_with("file:/")) return id_or_text_key(text);
    return redactor_.text(text);
  }

  std::string blob(const std::string& hash) {
    const auto [place, is_new] = blobs_.try_emplace(hash, hash);
    if (!is_new || !is_sha256(hash) || !store_.has_blob(hash)) return place->second;
    const std::string content = read_file(store_.blob(hash));
    if (const std::string hidden = redactor_.file(content); hidden != content) place->second = store_.add_text(hidden);
    return place->second;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  Json setting(const DeltaId& id, const Json& value) {
    const DeltaKind kind = id.kind();
    if (kind == DeltaKind::env && value.is_string()) {
      const std::string text = redactor_.variable(id.name(), value);
      const auto own = own_.find(id);
      const bool is_another =
          own != own_.end() && own->second.is_string() && !value_text(own->second).empty() && own->second != value;
      return text == redacted && is_hidden_variable(id) && is_another ? other_redacted : text;
    }
    if (secret_files_.contains(id) && (value.contains("text") || value.contains("sha256"))) {
      return {{"text", redacted}, {"mode", value.value("mode", Json("600"))}};
    }
    if ((kind == DeltaKind::script || kind == DeltaKind::setup) && value.is_string()) {
      const std::string text = redactor_.text(value.get<std::string>());
      return value == text ? text : quote_markers_for_shell(text);
    }
    return kind == DeltaKind::file || kind == DeltaKind::script || kind == DeltaKind::env || id == "system:hostname" ||
                   contains(value_text(value), "/")
               ? rewrite(value)
               : value;
  }

  void rewrite_side(Side& side) {
    Environment environment;
    for (const auto& [id, value] : side.environment)
      environment[DeltaId(id_or_text_key(id.text()))] = setting(id, value);
    side.environment = std::move(environment);
    rewrite_spec(side.request.os);
    for (auto& [manager, specs] : side.request.specs) {
      for (std::string& spec : specs) rewrite_spec(spec);
    }
  }

  void rewrite_spec(std::string& spec) {
    if (contains(spec, "/") && !images::stored_file_in(spec)) spec = redactor_.text(spec);
  }

  Environment own_;
  images::Store& store_;
  Redactor& redactor_;
  bool hides_every_home_;
  std::set<DeltaId> secret_files_;            // those that a secret variable points at
  std::map<std::string, std::string> blobs_;  // what each hash became
};

// A node's name may be a plain word, which text() would leave.
void number_nodes(Record& record) {
  std::map<std::string, std::string> numbered;
  std::map<std::string, HostFacts> nodes;
  for (const auto& [name, facts] : record.nodes)
    nodes[numbered[name] = fmt::format("node {}", nodes.size() + 1)] = facts;
  record.nodes = std::move(nodes);
  if (!record.bisect) return;
  for (LoggedTrial& trial : record.bisect->log) trial.node = numbered[trial.node];
}

// Pieces of a secret that text() would not know again: a line with its digits masked, and the items of a list.
void forget_half_hidden(Bisection& search, const Redactor& redactor) {
  search.reference = nullptr;
  for (const Deltas& cause : search.causes) {
    for (const Delta& delta : cause) {
      if (delta.id.kind() == DeltaKind::env && redactor.hides(delta.id.name())) search.ruled_out_items.clear();
    }
  }
}

}  // namespace

Record for_sharing(Record record, images::Store& store, Redactor& redactor) {
  if (record.outcome) record.outcome->activity.reset();
  if (record.bisect) forget_half_hidden(*record.bisect, redactor);
  RecordRedaction redaction(record, store, redactor);
  number_nodes(record);
  redaction.rewrite_manifest(record.manifest);
  if (record.lock) redaction.rewrite_lock(*record.lock);
  Json document = record_json(record);
  for (const char* part : {"outcome", "replay", "bisect", "explore"}) {
    if (document.contains(part)) document[part] = redaction.rewrite(document[part]);
  }

  Record shared = read_record(document, "the record with its secrets hidden");
  // The hash of output that held a short secret would let others guess at it.
  if (shared.outcome && shared.outcome->out != record.outcome->out)
    shared.outcome->out_sha256 = sha256(shared.outcome->out);
  return shared;
}

}  // namespace reprobox
