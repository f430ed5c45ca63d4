// Files that a capture never takes, whoever read them.
#pragma once

#include <string>
#include <string_view>

namespace reprobox::capture {

// ~/.ssh and its like: keys, logins, browser profiles and shell histories.
bool has_private_name(const std::string& path);

bool holds_private_key(std::string_view content);

}  // namespace reprobox::capture
