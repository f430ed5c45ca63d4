#include "runner/cli/sharing.hpp"

#include "runner/formats/manifest/writer.hpp"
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

Redactor redactor_for(const Arguments& arguments, const Record& record) {
  const Strings kept = split(join(arguments.values("keep-secret"), ","), ",");
  const std::string mentioned =
      kept.empty() ? "" : to_upper(json_text({manifest_json(record.manifest), record.outcome}));
  for (const std::string& name : kept) {
    if (!contains(mentioned, to_upper(name)))
      progress::warn(fmt::format("--keep-secret {}: there is no such variable", name));
  }
  return Redactor(kept);
}

void tell_hidden(const Redactor& redactor, const Record& shared) {
  if (const std::string notice = redactor.notice(); !notice.empty()) progress::note(notice);
  for (const std::string& caveat : hiding_caveats(shared)) progress::warn(caveat);
}

}  // namespace reprobox::cli
