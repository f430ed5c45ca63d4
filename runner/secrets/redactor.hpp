// Keeps secrets, home paths and host names out of what is shared.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runner/secrets/machine_names.hpp"
#include "runner/secrets/secrets.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox {

// Teach it everything first and rewrite afterwards, since a value may appear before its variable does.
class Redactor {
 public:
  // `kept` names the variables to leave as they are, in any letter case.
  explicit Redactor(const Strings& kept = {});

  void learn_variable(const std::string& name, const std::string& value);
  // Passwords in URLs, and assignments such as `export API_TOKEN=abc`.
  void learn_text(std::string_view text);
  // Home paths and host names stay until they are named here, as by machine().add_this_machine().
  MachineNames& machine() { return machine_; }

  bool hides(const std::string& variable) const;
  std::string variable(const std::string& name, const std::string& value);
  std::string text(std::string_view text);
  // A binary file keeps its length and offsets.
  std::string file(std::string_view content);
  // Every string, and every key that is a path. The keys of a map named `env` are taken for variables.
  Json json(const Json& value);

  // What has been hidden so far, in words: "API_TOKEN", "the password in a URL", "a home path".
  Strings hidden() const { return {hidden_.begin(), hidden_.end()}; }
  // One printable sentence that lists it, or nothing.
  std::string notice() const;

 private:
  void learn_value(const std::string& value, const std::string& label);
  std::vector<Replacement> replacements(std::string_view text);
  std::string rewrite(std::string_view text, bool keep_length);

  std::set<std::string> kept_names_;
  std::set<std::string> kept_values_;
  std::map<std::string, std::string> labels_;                    // by each spelling of a secret
  std::set<std::pair<std::string, std::string>> plain_secrets_;  // names with a value such as 1234
  MachineNames machine_;
  std::set<std::string> hidden_;
};

}  // namespace reprobox
