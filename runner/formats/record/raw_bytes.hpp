// JSON holds only Unicode, but a file's name or a variable may hold any bytes.
#pragma once

#include "sandbox/base/json.hpp"

namespace reprobox {

// Whether any key or string in it is not UTF-8.
bool has_raw_bytes(const Json& value);
// Each byte B that is not UTF-8 becomes the private character U+10FE00 + B, and so do the bytes of such a character.
Json escape_raw_bytes(const Json& value);
Json restore_raw_bytes(const Json& value);

}  // namespace reprobox
