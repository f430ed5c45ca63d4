#include "runner/output/share/survey.hpp"

#include <array>

#include "images/pins/host_system.hpp"
#include "runner/formats/record/raw_bytes.hpp"
#include "runner/formats/record/record_json.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/output/share/own_secrets.hpp"

namespace reprobox {
namespace {

// Suspects and the fix of an unfinished search do not count as an answer, since they may be all deltas.
std::set<DeltaId> ids_in_answer(const Record& record) {
  std::vector<Deltas> causes = record.bisect ? record.bisect->causes : std::vector<Deltas>();
  if (record.bisect) {
    for (const FurtherFailure& further : record.bisect->further) causes.push_back(further.cause);
  }
  if (record.explore) {
    std::ranges::copy(record.explore->flips, std::back_inserter(causes));
    for (const Trigger& trigger : record.explore->triggers) causes.push_back(trigger.change);
  }
  std::set<DeltaId> ids;
  for (const Deltas& cause : causes) {
    for (const Delta& delta : cause) ids.insert(delta.id);
  }
  if (record.bisect && record.bisect->status == Status::found && !record.bisect->stopped)
    ids.insert(record.bisect->fix.begin(), record.bisect->fix.end());
  return ids;
}

// No list can say which of the user's variables are secret, or which of their files have a telling name.
void withhold_outside_answer(const Record& record, const Redactor& redactor, SecretSurvey& survey) {
  const std::set<DeltaId> answer = ids_in_answer(record);
  for (const Side& side : {record.manifest.own, good_side(record.manifest)}) {
    for (const auto& [id, value] : side.environment) {
      if (answer.contains(id)) continue;
      if (id.kind() == DeltaKind::env && !redactor.keeps(id.name())) survey.name_only.insert(id);
      if (id.kind() == DeltaKind::file && is_local_file(value) && id.name() != record.manifest.folder)
        survey.numbered.try_emplace(id, survey.numbered.size() + 1);
    }
  }
}

class Surveyor {
 public:
  Surveyor(const Record& record, Redactor& redactor) : redactor_(redactor), finds_homes_(finds_homes_in(record)) {
    if (record.unconfined) withhold_outside_answer(record, redactor, survey);
  }

  void learn_variables(const Side& side) {
    const std::map<std::string, Json> variables = entries_of(side.environment, DeltaKind::env);
    std::set<Json> shown;
    for (const auto& [name, value] : variables) {
      if (!survey.name_only.contains(variable_id(name))) shown.insert(value);
    }
    for (const auto& [name, value] : variables) {
      if (!value.is_string()) continue;
      if (shown.contains(value)) {
        redactor_.learn_variable(name, value);
      } else {
        redactor_.learn_withheld_variable(name, value);
      }
      // In a root of its own, HOME is whatever the manifest made up.
      if (name == "HOME" && images::is_host(side.request.os)) redactor_.machine().add_home(value);
      if (name == "HOSTNAME") redactor_.machine().add_host(value);
    }
  }

  void learn_entries(const Side& side) {
    for (const auto& [id, value] : side.environment) {
      survey.ids.insert(id);
      if (id.kind() == DeltaKind::file) {
        learn_homes(id.name() + " " + (value.contains("link") ? value_text(value["link"]) : ""));
        continue;
      }
      const std::string text = value_text(value);
      learn_homes(text);
      if (id.kind() == DeltaKind::script && value.is_array()) {
        redactor_.learn_command(value);
      } else if (id.kind() == DeltaKind::script || id.kind() == DeltaKind::setup) {
        redactor_.learn_text(text, syntax_of_script(text));
      }
    }
    for (const auto& [manager, specs] : side.request.specs) {
      for (const std::string& spec : specs) {
        if (contains(spec, "://")) redactor_.learn_text(spec);
        learn_homes(spec);
      }
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): parse_json limits the depth
  void learn_strings(const Json& value) {
    if (value.is_string()) {
      redactor_.learn_text(value.get_ref<const std::string&>(), Syntax::output);
      learn_homes(value);
    }
    if (!value.is_structured()) return;
    const bool is_delta = value.contains("id") && value["id"].is_string();
    if (is_delta) survey.ids.insert(DeltaId(value["id"].get<std::string>()));
    for (const auto& [key, item] : value.items()) {
      // These repeat the sides, which are read in their own syntax.
      const bool is_entry = key == "fix_values" || (is_delta && (key == "good" || key == "bad"));
      if (!is_entry) learn_strings(item);
    }
  }

  SecretSurvey survey;

 private:
  void learn_homes(const std::string& text) {
    if (finds_homes_) redactor_.machine().add_homes_in(text);
  }

  Redactor& redactor_;
  bool finds_homes_;
};

}  // namespace

SecretSurvey survey_secrets(const Record& record, Redactor& redactor) {
  redactor.machine().add_this_machine();
  for (const auto& [name, facts] : record.nodes) redactor.machine().add_host(name);
  Surveyor surveyor(record, redactor);
  const std::array sides{record.manifest.own, good_side(record.manifest)};
  for (const Side& side : sides) surveyor.learn_variables(side);
  for (const Side& side : sides) surveyor.learn_entries(side);
  if (record.unconfined) learn_own_secrets(record.manifest, redactor);
  surveyor.learn_strings(document_without_sides(record));
  return surveyor.survey;
}

bool finds_homes_in(const Record& record) {
  const std::string& os = record.manifest.own.request.os;
  return !os.starts_with("docker:") && !os.starts_with("oci:") && !os.starts_with("tar:");
}

Json document_without_sides(Record record) {
  record.manifest.own = {{"host", record.manifest.own.request.arch}, {{DeltaId(DeltaKind::script), ":"}}};
  record.manifest.baseline.reset();
  record.lock.reset();
  Json document = record_json(record);
  return document.erase("escaped_bytes") > 0 ? restore_raw_bytes(document) : document;
}

}  // namespace reprobox
