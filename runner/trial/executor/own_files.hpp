// Trials of `bisect --good clean`: this machine with some of the user's files taken away, and the checkout elsewhere.
#pragma once

#include "images/manager/manager.hpp"
#include "runner/model/manifest.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

// The top of the git checkout that a folder lies in, or else the folder. It is what `system.workdir` moves.
fs::path checkout_top(const fs::path& folder);

// Applies the environment's `file:` entries, which name real paths, and its workdir to a Spec in Mode::throw_away,
// before the placements that it has.
// A folder that is null stays for as long as an entry beneath it is not.
void change_own_files(const Manifest& manifest, const Environment& environment, images::Context& context,
                      sandbox::Spec& spec);

}  // namespace reprobox
