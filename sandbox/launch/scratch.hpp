// Decides where writes that vanish are kept meanwhile.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sandbox/base/files.hpp"
#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// /var/tmp, which is on a disk, or /tmp where that cannot be written.
fs::path shared_scratch();

// Nothing if memory will do, as it usually does. It does not when written files would count against a limit on memory,
// or when tmpfs cannot hold the attributes with which overlayfs marks a removed folder, as before Linux 6.6.
std::optional<TemporaryFolder> disk_for_writes(const Spec& spec, const std::function<TemporaryFolder()>& make_scratch,
                                               std::vector<Missing>& missing);

}  // namespace reprobox::sandbox
