// Tells the store's own entries from whatever else its folders hold. REPROBOX_HOME may name a folder that already has a
// scratch/ or a clients/, so lying there proves nothing. Each kind of entry carries proof of its own, and links have
// none.
#pragma once

#include <sys/stat.h>

#include <ctime>
#include <string>
#include <string_view>

#include "sandbox/base/files.hpp"

namespace reprobox::images {

// Every blob has this mode and modification time, so one stat shows whether anything has written to it since.
constexpr mode_t blob_mode = 0400;
constexpr std::time_t blob_time = 946684800;
void seal_blob(const fs::path& blob);

// The length of the hash that names a layer or an answer.
constexpr std::size_t key_length = 40;
bool is_key(std::string_view name);

// gc adds this to the name of an entry before it empties it.
constexpr std::string_view gone_suffix = ".gone";

bool is_own_blob(const fs::path& entry);
// For a blob that was asked for by its hash: also one whose time was lost, in a copy of the store or to damage.
bool may_be_own_blob(const fs::path& entry);
bool is_own_answer(const fs::path& entry);
bool is_scratch_name(const std::string& name);
bool is_own_scratch(const fs::path& entry);

constexpr std::string_view client_cache_mark = ".reprobox-cache";
bool is_own_client_cache(const fs::path& entry);
// After this the folder is the store's, whatever its client puts there.
void mark_client_cache(const fs::path& folder);

}  // namespace reprobox::images
