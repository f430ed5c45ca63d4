// The host paths that a manifest names.
#pragma once

#include "images/pins/grants.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox {

// The real path of `name`, which starts at `folder` unless it is absolute. Where that lies outside the folder, by
// dots or by links, it needs the grant `host`. A missing file is an input fault.
fs::path locate_host_path(const fs::path& folder, const fs::path& name, const images::Grants& grants);

bool leads_outside(const fs::path& folder, const fs::path& name);

}  // namespace reprobox
