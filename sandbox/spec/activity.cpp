#include "sandbox/spec/activity.hpp"

#include "sandbox/base/json_keys.hpp"

namespace reprobox::sandbox {

REPROBOX_JSON_KEYS(Takeover) {
  keys.required("provider", value.provider);
  keys.required("displaced", value.displaced);
  keys.required("symbols", value.symbols);
  keys.added("inline_only", value.inline_only);
}

REPROBOX_JSON_KEYS(Activity) {
  keys.added("used", value.used);
  keys.added("written", value.written);
  keys.added("unread", value.unread);
  keys.added("climbed", value.climbed);
  keys.added("missing", value.missing);
  keys.added("refused", value.refused);
  keys.added("last_failures", value.last_failures);
  keys.added("programs", value.programs);
  keys.added("libraries", value.libraries);
  keys.added("real_paths", value.real_paths);
  keys.added("takeovers", value.takeovers);
  keys.added("network", value.network);
  keys.added("truncated", value.truncated);
}

}  // namespace reprobox::sandbox
