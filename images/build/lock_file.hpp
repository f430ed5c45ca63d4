// NAME.lock.json: a lock, and the requests that it answers.
#pragma once

#include <optional>
#include <string>

#include "images/build/builder.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::images {

std::string lock_file_text(const Lock& lock, const Request& own, const Request& baseline);

// A lock made for other requests, or in a newer format, is an input fault.
Lock read_lock_file(const fs::path& file, const Request& own, const Request& baseline);

// The same, but a project's folder, as in `pip: [.]`, may have been edited since. Its new source is then pinned with
// the locked dependencies and build tools. The lock is stale only if those no longer do.
Lock read_lock_file(Builder& builder, const fs::path& file, const Request& own, const Request& baseline);

}  // namespace reprobox::images
