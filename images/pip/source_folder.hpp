// Turns a project's folder, as in `pip install ./project`, into a source package.
#pragma once

#include "images/manager/manager.hpp"
#include "images/pins/stored_file.hpp"

namespace reprobox::images::pip {

// The names that a packed folder has: the second if its build uses git.
constexpr std::string_view packed_folder = "source.tar";
constexpr std::string_view packed_checkout = "checkout.tar";

// The same files give the same bytes. Version control, caches, virtual environments and locks are left out, and links
// are packed as what they lead to. The project lies in `subdirectory`, which may be empty.
StoredFile store_source_folder(const fs::path& folder, const std::string& subdirectory, const Locate& locate,
                               Store& store);

}  // namespace reprobox::images::pip
