// Keeps secrets, home paths and host names out of what is shared.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runner/secrets/known_values.hpp"
#include "runner/secrets/machine_names.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/secrets/syntax.hpp"
#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {

// Teach it everything first and rewrite afterwards, since a value may appear before its variable does.
// file_redaction.hpp does the same for files of any size.
class Redactor {
 public:
  // `kept` names the variables, settings and files to leave as they are, in any letter case.
  explicit Redactor(const Strings& kept = {});

  void learn_variable(const std::string& name, const std::string& value);
  // Settings such as `export API_TOKEN=abc`, tokens, and passwords in URLs.
  void learn_text(std::string_view text, Syntax syntax = Syntax::unknown);
  void learn_command(const Strings& words);
  // A value that nobody has judged, and that is not shared. It may be an everyday word, so it is sought only in
  // output unless it looks random.
  void learn_withheld_variable(const std::string& name, const std::string& value);
  // The same for the lines of a private file.
  void learn_withheld_text(std::string_view text);
  // Home paths and host names stay until they are named here, as by machine().add_this_machine().
  MachineNames& machine() { return machine_; }

  bool keeps(std::string_view name) const;
  // A file is named by its path, or by an end of it such as config/.env.
  bool keeps_file(std::string_view path) const;
  // The kept names that nothing so far has had, and so may be misspelt.
  Strings kept_in_vain() const;
  bool hides(const std::string& variable, const std::string& value) const;

  std::string variable(const std::string& name, const std::string& value);
  std::string text(std::string_view text, Syntax syntax = Syntax::unknown);
  Strings command(const Strings& words);
  // Every string of a document in the manifest's syntax, and every key that is a path.
  Json json(const Json& value);

  // What text() would replace, in order and without overlaps. Each is added to hidden() by note().
  std::vector<Replacement> replacements(std::string_view text, Syntax syntax) const;
  void note(const Label& label) { hidden_.insert(label); }

  // What has been hidden so far, in words: "API_TOKEN", "the password in a URL", "a home path".
  Strings hidden() const;
  // One printable sentence that lists it, or nothing.
  std::string notice() const;

 private:
  void learn_secret(const std::string& value, const Label& label);
  std::vector<Replacement> find_unknown(std::string_view text, Syntax syntax) const;
  bool is_kept_value(std::string_view value) const;

  struct Kept {
    std::string as_given;
    mutable bool was_met = false;
  };

  std::map<std::string, Kept> kept_names_;  // by the name in capitals
  Strings kept_values_;
  secrets::KnownValues everywhere_;
  secrets::KnownValues in_output_;  // plain words, which a script may use in their own right
  std::set<std::pair<std::string, std::string>> secret_pairs_;    // hidden after their names, whatever the value
  std::set<std::pair<std::string, std::string>> withheld_pairs_;  // the same, in output alone
  MachineNames machine_;
  std::set<Label> hidden_;
};

}  // namespace reprobox
