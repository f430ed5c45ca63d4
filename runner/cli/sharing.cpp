#include "runner/cli/sharing.hpp"

#include <set>

#include "runner/cli/output_file.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {

Record record_of(const Source& source) {
  return source.record ? *source.record
                       : Record{.version = REPROBOX_VERSION, .manifest = source.manifest, .lock = source.lock};
}

void pin_if_possible(Resources& resources, Record& record) {
  try {
    pin_both_sides(resources.builder(), record.manifest, record.lock);
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    progress::warn(
        fmt::format("package versions are not pinned{}: {}", record.lock ? " on the good side" : "", error.what()));
  }
}

Redactor redactor_for(const Arguments& arguments) { return Redactor(kept_secrets(arguments)); }

void tell_hidden(const Redactor& redactor, const Record& shared, bool is_known_to_replay) {
  for (const std::string& name : redactor.kept_in_vain())
    progress::warn(fmt::format("--keep-secret {}: there is no such variable, setting or file", name));
  if (const std::string notice = redactor.notice(); !notice.empty()) progress::note(notice);
  if (is_known_to_replay) return;
  for (const std::string& caveat : hiding_caveats(shared)) progress::warn(caveat);
}

void warn_of_histories(const Strings& not_searched) {
  std::set<std::string> histories;
  for (const std::string& path : not_searched) {
    if (const std::size_t at = path.find("/.git/"); at != std::string::npos) histories.insert(path.substr(0, at));
  }
  for (const std::string& folder : histories) {
    progress::warn(
        fmt::format("{}/.git is included, and with it any secret that was ever committed. To take a commit's files "
                    "without the history, write NAME: {{git: FOLDER}} in `files`.",
                    printable_line(folder)));
  }
}

void require_portable(const Record& record) {
  if (record.unconfined) {
    throw Error(Fault::input, "this record ran on this machine's own files, so there is nothing to pack or export",
                "`reprobox capture -o bug.yaml -- COMMAND` writes a manifest of what the command uses.");
  }
}

}  // namespace reprobox::cli
