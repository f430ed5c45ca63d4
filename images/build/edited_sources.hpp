// A lock pins a project's folder by its content, but is there to pin what the project needs: the source may change.
#pragma once

#include <functional>
#include <optional>

#include "images/build/builder.hpp"

namespace reprobox::images {

// The request with the folders of `pins` in the place of its edited ones, in a way that `accepts` takes.
std::optional<Request> with_earlier_sources(const Request& request, const Pins& pins,
                                            const std::function<bool(const Request&)>& accepts);

// `pins` with the request's own folders. If they need any file that `pins` lacks, `lock_file` is stale: an input fault.
Pins with_edited_sources(Builder& builder, const Request& request, const Pins& pins, const fs::path& lock_file);

}  // namespace reprobox::images
