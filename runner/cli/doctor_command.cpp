#include <algorithm>

#include "images/build/clients.hpp"
#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"

namespace reprobox::cli {
namespace {

using Facilities = std::vector<sandbox::Facility>;

Facilities try_everything(Resources& resources) {
  const Facilities clients = images::try_store_and_clients(resources.store());
  // The kernel is worth trying even when the store cannot be written.
  const TemporaryFolder scratch = clients.front().works ? resources.store().scratch() : TemporaryFolder();
  Facilities all = sandbox::try_facilities(resources.launcher(), scratch.path());
  all.insert(all.end(), clients.begin(), clients.end());
  return all;
}

Sections facility_sections(const Facilities& facilities, bool ready) {
  Sections sections{
      {ready ? "Ready" : "Not ready",
       {ready ? "a Debian sandbox can run here" : "a Debian sandbox cannot run until each failure is fixed"}},
      {}};
  for (const sandbox::Facility& facility : facilities) {
    const std::string remedy = facility.works || facility.remedy.empty() ? "" : "\n" + facility.remedy;
    const char* label = facility.works ? "ok" : facility.required ? "Failed" : "Warning";
    sections.push_back({label, split(printable(facility.name + ": " + facility.detail + remedy), "\n")});
  }
  return sections;
}

Json facility_document(const Facilities& facilities, bool ready) {
  Json list = Json::array();
  for (const sandbox::Facility& facility : facilities) {
    list.push_back({{"name", facility.name},
                    {"works", facility.works},
                    {"required", facility.required},
                    {"detail", facility.detail},
                    {"remedy", facility.remedy}});
  }
  return {{"ready", ready}, {"facilities", list}};
}

int examine_machine(const Arguments& arguments) {
  Resources resources = open_resources(arguments);
  const Facilities facilities = try_everything(resources);
  const bool ready = std::all_of(facilities.begin(), facilities.end(), [](const sandbox::Facility& facility) {
    return facility.works || !facility.required;
  });
  if (arguments.has("json")) {
    print_json(facility_document(facilities, ready));
  } else {
    print_sections(facility_sections(facilities, ready));
  }
  return ready ? exit_success : exit_cannot_build;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "try what the sandbox needs of this machine",
          .usages = {""},
          .options = json_option(),
          .examples = {"reprobox doctor"},
          .run = examine_machine};
}

}  // namespace reprobox::cli
