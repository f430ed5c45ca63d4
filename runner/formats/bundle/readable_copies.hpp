// A person reads a bundle's manifest, lock and files, but a replay runs its record. They must say the same.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "runner/model/record.hpp"

namespace reprobox {

// A bundle as it was read, with nothing written yet. The maps go by a file's name.
struct Survey {
  std::map<std::string, std::string> hashes;
  std::map<std::string, std::uint64_t> sizes;
  std::map<std::string, std::string> documents;  // the text of those that layout.hpp names
};

// The first file under the folder `top` that shows something else than the record would run.
std::optional<std::string> misleading_copy(const Record& record, const Survey& survey, const std::string& top);

}  // namespace reprobox
