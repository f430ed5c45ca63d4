// From what a report says to the one or two environments that it describes.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "runner/intake/import/reading.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::pasted {

struct DraftSide {
  std::string os;
  std::string arch;                                                    // empty if the report does not say
  std::map<std::string, Strings> specs;                                // by manager
  std::map<std::string, std::map<std::string, std::string>> settings;  // env, limits and system
  std::map<std::string, std::string> remarks;                          // by spec
  std::string as_of;
  Strings dropped;  // a sentence for each spec that no archive serves
};

struct Draft {
  DraftSide own;
  std::optional<DraftSide> baseline;  // where the report also lists an environment that it says works
  Strings notes;                      // what was assumed or changed, a sentence each
  Json recipe = Json::object();       // the manifest's files, setup, script, network and expect
};

// Marks the entries that it does not use as left out.
Draft make_draft(std::vector<Entry>& entries);

}  // namespace reprobox::pasted
