#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/model/ending.hpp"
#include "runner/model/wording.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

constexpr std::size_t shown_by_default = 50;

Json log_entry(const Record& record) {
  Json entry{
      {"record", record.id}, {"created", record.created}, {"command", record.command}, {"name", record.manifest.name}};
  if (const auto& outcome = record.outcome) {
    entry["outcome"] = {
        {"kind", sandbox::kind_name(outcome->kind)}, {"signal", outcome->signal}, {"exit", outcome->exit}};
  }
  if (record.bisect) entry["bisect"] = {{"status", status_name(record.bisect->status)}, {"fix", record.bisect->fix}};
  return entry;
}

std::string log_line(const Record& record) {
  Strings causes;
  for (const Deltas& cause : record.bisect ? record.bisect->causes : std::vector<Deltas>()) {
    Strings ids;
    for (const Delta& delta : cause) ids.push_back(delta.id.text());
    causes.push_back(join(ids, " + "));
  }
  const std::string answer = causes.empty() && record.bisect ? status_name(record.bisect->status) : join(causes, ", ");
  const std::string name = record.manifest.name.empty()
                               ? describe_value("script", record.manifest.own.environment.at("script"))
                               : record.manifest.name;
  return trim(fmt::format("{}  {}  {:<7}  {:<27}  {:<12}  {}", record.id, record.created, record.command,
                          printable_line(name, record.manifest.name.empty() ? 24 : 40),
                          record.outcome ? outcome_words(*record.outcome, record.failure) : "",
                          printable_line(answer, 80))) +
         "\n";
}

int list_records(const Arguments& arguments) {
  Resources resources = open_resources(arguments);
  const Strings ids = resources.records().ids();
  const bool all = arguments.has("all") || arguments.has("json");
  const std::size_t shown =
      std::min(ids.size(), count_option(arguments, "last").value_or(all ? ids.size() : shown_by_default));
  Json entries = Json::array();
  for (const std::string& id : std::span(ids).first(shown)) {
    try {
      const Record record = resources.records().load(id, RecordStore::Part::for_listing);
      if (arguments.has("json")) {
        entries.push_back(log_entry(record));
      } else {
        print(log_line(record));
      }
    } catch (const Error& error) {
      if (error.fault() != Fault::input) throw;
      progress::warn(error.what());
    }
  }
  if (arguments.has("json")) print_json({{"records", entries}});
  if (ids.empty()) progress::note("No records yet. `reprobox run` writes one.");
  if (shown < ids.size()) progress::note(counted(ids.size() - shown, "older record") + "; --all lists them.");
  return exit_success;
}

}  // namespace

Command log_command() {
  const Options own{{"last", "N", "list the newest N", 'n'}, {"all", "", "list all, not only the newest 50"}};
  return {.name = "log",
          .summary = "list past records, newest first",
          .usages = {""},
          .options = combined({own, json_option()}),
          .examples = {"reprobox log -n 5"},
          .run = list_records};
}

}  // namespace reprobox::cli
