// A record is shared in two passes. The first teaches the redactor every secret of the variables, scripts, files and
// output, since a value may turn up far from where it is set. The second rewrites. Only the two sides are rewritten
// entry by entry; all else is rewritten as JSON, string by string, so that a field which is added later is covered too.
#include "runner/output/share/share.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "images/pins/stored_file.hpp"
#include "runner/formats/record/record_json.hpp"
#include "runner/model/source_tree.hpp"
#include "runner/output/share/shared_files.hpp"
#include "runner/output/share/survey.hpp"
#include "runner/trial/failure/failure.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

// Keeps two hidden values apart, or the difference between the sides would vanish with them.
constexpr std::string_view another_value = " (another value)";

// The keys under which a record holds words and numbers of our own. A password that happens to be "crash" must not
// rewrite them.
bool is_fixed_vocabulary(const std::string& key) {
  static const std::set<std::string> keys{"kind",    "signal",  "status", "verdict", "mix",      "mode",
                                          "of",      "phase",   "seeks",  "sign",    "stage",    "record",
                                          "created", "version", "nodes",  "node",    "recorded", "missing_settings"};
  return keys.contains(key);
}

class RecordRedaction {
 public:
  RecordRedaction(const Record& record, images::Store& store, Redactor& redactor)
      : own_(record.manifest.own.environment),
        good_(good_side(record.manifest).environment),
        redactor_(redactor),
        files_(store, redactor, finds_homes_in(record)) {
    survey_ = survey_secrets(record, redactor);
    for (const Side& one : {record.manifest.own, good_side(record.manifest)}) files_.learn(one);
    projects_ = files_.rewrite_project_folders();
  }

  SharedRecord rewrite(Record record, images::Store& store) {
    if (record.bisect) {
      for (LoggedTrial& trial : record.bisect->log) rewrite_mix(trial);
    }
    read_failure_again(record);
    Record shared = read_record(rewrite_document(document_without_sides(record)), "the record with its secrets hidden");
    shared.manifest.folder = record.manifest.folder;
    shared.manifest.own = side(record.manifest.own);
    if (record.manifest.baseline) shared.manifest.baseline = side(*record.manifest.baseline);
    files_.commit();
    if (record.lock) shared.lock = rewrite_lock(*record.lock, store).get<images::Lock>();
    SharedRecord result{std::move(shared), files_.left_out(), files_.not_searched()};
    for (Strings* paths : {&result.left_out, &result.not_searched}) {
      for (std::string& path : *paths) path = redactor_.text(path);
    }
    for (const std::string& path : result.left_out) redactor_.note({path, true});
    return result;
  }

 private:
  std::string path(const std::string& target) { return fs::path(work_folder) / redactor_.text(target); }
  DeltaId id(const DeltaId& entry_id) {
    if (const auto number = survey_.numbered.find(entry_id); number != survey_.numbered.end()) {
      redactor_.note({"the names of your other files"});
      return file_id(fmt::format("/hidden/file-{}", number->second));
    }
    const DeltaKind kind = entry_id.kind();
    return kind == DeltaKind::file || kind == DeltaKind::git ? DeltaId(kind, path(entry_id.name())) : entry_id;
  }

  // Most mixes are digits, which could equal a PIN. Others are a variable's value or a path.
  void rewrite_mix(LoggedTrial& trial) {
    if (trial.stage.kind == Stage::Kind::number && is_withheld(trial.stage.delta)) trial.mix = redacted;
    trial.mix = spec(trial.mix);
    trial.stage.delta = id(trial.stage.delta);
  }

  // A failure quotes pieces of the output, and a piece of a secret is harder to know than the whole.
  void read_failure_again(Record& record) {
    if (!record.outcome || !record.failure || record.failure->is_slowdown) return;
    sandbox::Outcome hidden = *record.outcome;
    for (std::string* text : {&hidden.out, &hidden.err}) *text = redactor_.text(*text, Syntax::output);
    if (hidden.out == record.outcome->out && hidden.err == record.outcome->err) return;
    Failure failure = read_failure(hidden, record.failure->phase);
    failure.tests = record.failure->tests;  // they may come from a JUnit report
    record.failure = std::move(failure);
  }

  std::string with_new_projects(std::string text) const {
    for (const auto& [old_hash, new_hash] : projects_) text = replace_all(text, old_hash, new_hash);
    return text;
  }

  // A package's name is no secret, whatever it equals. Only a place can hold one.
  std::string spec(const std::string& text) {
    return contains(text, "/") && !images::stored_file_in(text) ? redactor_.text(text) : with_new_projects(text);
  }

  Side side(const Side& original) {
    Side result{original.request};
    for (const auto& [entry_id, value] : original.environment)
      result.environment[id(entry_id)] = entry(entry_id, value);
    result.request.os = spec(result.request.os);
    for (auto& [manager, specs] : result.request.specs) {
      for (std::string& one : specs) one = spec(one);
    }
    return result;
  }

  bool differs_from_own(const DeltaId& entry_id, const Json& value) const {
    const auto own = own_.find(entry_id);
    return own != own_.end() && !own->second.is_null() && own->second != Json("") && own->second != value;
  }

  std::string variable(const DeltaId& entry_id, const std::string& value) {
    if (survey_.name_only.contains(entry_id) && !value.empty()) {
      redactor_.note({"the values of the shell's other variables"});
    } else if (std::string text = redactor_.variable(entry_id.name(), value);
               !redactor_.hides(entry_id.name(), value)) {
      return text;
    }
    return fmt::format("{}{}", redacted, differs_from_own(entry_id, value) ? another_value : "");
  }

  Json file(const DeltaId& entry_id, const Json& value) {
    Json result = files_.rewrite(entry_id.name(), value);
    const auto own = own_.find(entry_id);
    if (differs_from_own(entry_id, value) && files_.is_private(entry_id.name(), value) &&
        result == files_.rewrite(entry_id.name(), own->second)) {
      result["text"] = fmt::format("{}{}\n", trim(private_file_text), another_value);
    }
    for (const char* key : {"link", "from"}) {
      if (result.contains(key)) result[key] = redactor_.text(value_text(result[key]));
    }
    return result;
  }

  // Where a repository lies on this machine is of no use to the reader.
  SourceTree tree(SourceTree value) {
    const bool is_beside = is_beneath(fs::path("/bundle") / value.repository, "/bundle");
    value.repository = is_beside ? redactor_.text(value.repository) : ".";
    for (std::string& one : value.except) one = path(one);
    return value;
  }

  // The value of a delta, on either side.
  // NOLINTNEXTLINE(misc-no-recursion)
  Json entry(const DeltaId& entry_id, const Json& value) {
    const DeltaKind kind = entry_id.kind();
    if (kind == DeltaKind::file && value.is_object()) return file(entry_id, value);
    if (kind == DeltaKind::git && value.is_object()) return tree(value);
    if (kind == DeltaKind::script && value.is_array()) return redactor_.command(value);
    if (!value.is_string()) return rewrite_strings(value, Syntax::unknown);
    const std::string text = value;
    if (kind == DeltaKind::env) return variable(entry_id, text);
    if (kind == DeltaKind::script || kind == DeltaKind::setup) return redactor_.text(text, syntax_of_script(text));
    return entry_id == DeltaId(DeltaKind::system, "hostname") ? redactor_.text(text) : spec(text);
  }

  // Whether all of a variable's value or a file's content is hidden, on either side.
  bool is_withheld(const DeltaId& entry_id) {
    return survey_.name_only.contains(entry_id) ||
           std::ranges::any_of(std::array{&own_, &good_}, [&](const Environment* side) {
             const auto found = side->find(entry_id);
             return found != side->end() && is_withheld(entry_id, found->second);
           });
  }

  bool is_withheld(const DeltaId& entry_id, const Json& value) {
    if (entry_id.kind() == DeltaKind::file) return value.is_object() && files_.is_private(entry_id.name(), value);
    return entry_id.kind() == DeltaKind::env && value.is_string() && redactor_.hides(entry_id.name(), value);
  }

  // A piece of a file, which is read in that file's syntax as well as in any.
  Json piece_of(const std::string& path, const Json& piece) {
    if (!piece.is_string()) return piece;
    const std::string text = piece;
    const bool is_private = has_private_name(path) || has_private_content(path, text);
    if (is_withheld(file_id(path)) || (is_private && !redactor_.keeps_file(path))) return redacted;
    return redactor_.text(redactor_.text(text, syntax_of_file(path, "")), Syntax::output);
  }

  // A delta, or a step of a fix. Its other keys narrow its values, so they go where those are withheld: a few items or
  // digits are too short to be known again.
  // NOLINTNEXTLINE(misc-no-recursion)
  Json rewrite_delta(const Json& delta) {
    const DeltaId entry_id(value_text(delta["id"]));
    const bool withholds = is_withheld(entry_id) || is_withheld(entry_id, delta.value("good", Json())) ||
                           is_withheld(entry_id, delta.value("bad", Json()));
    Json result = Json::object();
    for (auto [key, item] : delta.get<std::map<std::string, Json>>()) {
      if (key == "good" || key == "bad") {
        result[key] = entry(entry_id, item);
      } else if (key == "lines") {
        const std::string path = entry_id.kind() == DeltaKind::file ? entry_id.name() : "script.sh";
        for (Json& line : item) {
          for (const char* side : {"good", "bad"}) line[side] = piece_of(path, line[side]);
        }
        result[key] = item;
      } else if (key == "changes") {
        for (Json& change : item) {
          const std::string name = change["file"];
          const fs::path folder = entry_id.kind() == DeltaKind::git ? entry_id.name() : "";
          change = {{"file", redactor_.text(name)}, {"diff", piece_of(folder / name, change["diff"])}};
        }
        result[key] = item;
      } else if (!withholds || key == "id" || key == "with") {
        const bool is_release = (key == "last_good" || key == "first_bad") && entry_id.kind() != DeltaKind::env;
        result[key] = is_release ? Json(spec(item)) : rewrite_strings(item, Syntax::output);
      }
    }
    return result;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  Json rewrite_strings(const Json& value, Syntax syntax) {
    if (value.is_string()) {
      const DeltaId as_id(value.get<std::string>());
      return survey_.ids.contains(as_id) ? id(as_id).text() : redactor_.text(with_new_projects(as_id.text()), syntax);
    }
    if (!value.is_structured()) return value;
    if (value.contains("id") && value["id"].is_string()) return rewrite_delta(value);
    Json result(value.type());
    for (const auto& [key, item] : value.items()) {
      if (value.is_array()) {
        result.push_back(rewrite_strings(item, syntax));
      } else if (is_fixed_vocabulary(key)) {
        result[key] = item;
      } else if (const DeltaId key_id(key); survey_.ids.contains(key_id) && key_id.kind() != DeltaKind::unknown) {
        result[id(key_id).text()] = entry(key_id, item);
      } else {
        result[contains(key, "/") ? redactor_.text(key) : key] = rewrite_strings(item, syntax);
      }
    }
    return result;
  }

  Json rewrite_document(const Json& document) {
    Json result = document;
    for (const auto& [key, part] : document.items()) {
      if (key != "manifest" && key != "command" && key != "host" && !is_fixed_vocabulary(key))
        result[key] = rewrite_strings(part, Syntax::output);
    }
    for (const auto& [key, part] : document["manifest"].items()) {
      if (key == "os" || key == "arch" || key == "network" || key == "script") continue;
      // `expect` is matched against output, and the rest is run.
      result["manifest"][key] = rewrite_strings(part, key == "expect" ? Syntax::output : Syntax::unknown);
    }
    return result;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  Json rewrite_lock(const Json& value, images::Store& store) {
    if (value.is_string()) return contains(value_text(value), "://") ? spec(value) : with_new_projects(value);
    if (!value.is_structured()) return value;
    Json result = value;
    for (Json& item : result) item = rewrite_lock(item, store);
    if (value.contains("size") && value.contains("sha256") && result["sha256"] != value["sha256"])
      result["size"] = fs::file_size(store.blob(result["sha256"]));
    return result;
  }

  Environment own_;
  Environment good_;
  Redactor& redactor_;
  SharedFiles files_;
  SecretSurvey survey_;
  std::map<std::string, std::string> projects_;  // the new hash of a project folder, by its old one
};

// A node's name may be a plain word, which the redactor would leave.
void number_nodes(Record& record) {
  std::map<std::string, std::string> numbered;
  std::map<std::string, HostFacts> nodes;
  for (const auto& [name, facts] : record.nodes)
    nodes[numbered[name] = fmt::format("node {}", nodes.size() + 1)] = facts;
  record.nodes = std::move(nodes);
  if (!record.bisect) return;
  for (LoggedTrial& trial : record.bisect->log) trial.node = numbered[trial.node];
}

// Pieces of a secret that the redactor would not know again: lines with their digits masked, and the items of a list.
void forget_pieces(Bisection& search, const Redactor& redactor) {
  search.reference = nullptr;
  for (const Deltas& cause : search.causes) {
    for (const Delta& delta : cause) {
      const auto is_hidden = [&](const Json& value) { return redactor.hides(delta.id.name(), value_text(value)); };
      if (delta.id.kind() == DeltaKind::env && (is_hidden(delta.good) || is_hidden(delta.bad)))
        search.ruled_out_items.clear();
    }
  }
}

}  // namespace

SharedRecord for_sharing(Record record, images::Store& store, Redactor& redactor) {
  if (record.outcome) record.outcome->activity.reset();
  if (record.bisect) forget_pieces(*record.bisect, redactor);
  RecordRedaction redaction(record, store, redactor);
  number_nodes(record);
  SharedRecord shared = redaction.rewrite(record, store);

  // The hash of output that held a short secret would let others guess at it.
  if (auto& outcome = shared.outcome; outcome && outcome->out != record.outcome->out)
    outcome->out_sha256 = sha256(outcome->out);
  return shared;
}

}  // namespace reprobox
