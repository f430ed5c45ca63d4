#include "runner/cli/sharing.hpp"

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

}  // namespace reprobox::cli
