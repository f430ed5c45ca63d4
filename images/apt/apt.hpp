// Debian's packages, on any root that is Debian, Ubuntu or derived from one of them.
#pragma once

#include <memory>

#include "images/apt/apt_client.hpp"
#include "images/manager/manager.hpp"

namespace reprobox::images {

std::unique_ptr<Manager> make_apt(Context& context, OfficialImage official);

// Whether the root is made of .deb files, and not of an image.
bool is_made_of_debs(const Pins& pins);

// Whether apt packages can go on this root, and it has no python3. It may build the root to see.
bool root_lacks_python(const Beneath& beneath);

// Gets the files that the store lacks. `release` is called only if there are any.
void fetch_debs(const Packages& packages, const std::function<DebianRelease()>& release, const std::string& arch,
                Context& context, const OfficialImage& official);

}  // namespace reprobox::images
