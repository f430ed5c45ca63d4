// The settings for what lies around a script: its folder, the time, and the order in which folders are listed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runner/model/manifest.hpp"
#include "runner/model/settings.hpp"
#include "runner/model/trial.hpp"

namespace reprobox {

inline const DeltaId workdir_id{"system:workdir"};
inline const DeltaId clock_id{"system:clock"};
inline const DeltaId dir_order_id{"system:dir_order"};

// Where `bisect --good clean` shows the checkout on its good side, and at made-up paths.
constexpr std::string_view folder_for_clones = "/reprobox";

// Their rows of system_settings().
Setting workdir_setting();
Setting clock_setting();
Setting dir_order_setting();

// Seconds since 1970, from a date or an ISO 8601 time. Without a zone it is in UTC.
std::optional<std::int64_t> parse_moment(std::string_view text);
// 2040-01-01T00:00:00Z
std::string moment_text(std::int64_t moment);

// Whether the side names a clock or an order, if only the default one. Its trials then run under the tracer.
bool asks_for_tracer(const Environment& environment);
// The same side under the tracer. It shows whether the tracer changes the outcome by itself.
Environment with_tracer(Environment environment);

std::string workdir_of(const Environment& environment);
// The same once the links among the side's own files are followed.
std::string real_workdir_of(const Environment& environment);

// The same on this machine's own files, for a trial without pins.
std::string real_workdir_of(const Trial& trial);

// `text` with each path that starts with the folder `from` starting with `to`.
std::string with_folder_replaced(const std::string& text, const std::string& from, const std::string& to);

// A `file:` entry that stands for the user's own file, whose content is kept nowhere.
inline bool is_local_file(const Json& file) { return file.contains("local"); }
// Whether these are the sides of `bisect --good clean`.
bool compares_with_clean(const Manifest& manifest);

}  // namespace reprobox
