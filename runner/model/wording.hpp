// Deltas in words, for the terminal and for reports. Each result is one printable line.
#pragma once

#include "runner/model/delta.hpp"

namespace reprobox {

// "LD_PRELOAD", "conda package numpy", "/etc/x.conf", "the stack limit"
std::string subject_of(const DeltaId& id);
// "8M", "not set", "a link to libx.so"
std::string describe_value(const DeltaId& id, const Json& value);
// The good and the bad value. Where they would read alike, each is shown from just before they part.
std::pair<std::string, std::string> describe_values(const Delta& delta);

// "LD_PRELOAD contains libtcmalloc.so.4", "the stack limit is 1M, not 8M"
std::string describe_delta(const Delta& delta);
// The same without the good side's value, where that is only an aside: "TZ is UTC"
std::string describe_bad_side(const Delta& delta);
// Where the failure begins, for a delta that has `first_bad`: "first bad release 3.0.0; last good 2.3.8"
std::string describe_boundary(const Delta& delta);
// One value of a walk: "3.0.0", "512K", a commit's short hash
std::string describe_position(const DeltaId& id, const std::string& value);
// For a workdir that was narrowed: "what matters about the path is a space".
std::string describe_traits(const Delta& delta);
// "line 121 is `workers = 0`, not `workers = 4`"
std::string describe_line(const ChangedLine& line);
// What to do to the bad side: "in app.ini, change line 121 to `workers = 4`"
Strings describe_step(const FixStep& step, const Delta& delta);
// What to type or write to give `id` this value: "unset TZ", "limits: {stack: 8M}"
std::string describe_setting(const DeltaId& id, const Json& value);
// The settings that flip an explored side: "LD_PRELOAD=libjemalloc.so.2"
Strings flip_lines(const Deltas& flip, bool towards_pass);
// "103 other variables and 2 other packages", with `adjective` as "other "
std::string count_by_kind(const DeltaIds& ids, std::string_view adjective = "");

}  // namespace reprobox
