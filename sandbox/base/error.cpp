#include "sandbox/base/error.hpp"

#include <filesystem>
#include <system_error>

namespace reprobox {

void throw_errno(std::string_view action, int number) {
  const bool disk_full = number == ENOSPC || number == EDQUOT;
  throw Error(Fault::machine, fmt::format("cannot {}: {}", action, std::generic_category().message(number)),
              disk_full ? "Free some space: `reprobox gc` empties the store, and REPROBOX_HOME moves it." : "", number);
}

Error as_error(const std::exception& thrown) {
  if (const auto* error = dynamic_cast<const Error*>(&thrown)) return *error;
  if (const auto* error = dynamic_cast<const std::filesystem::filesystem_error*>(&thrown)) {
    return {Fault::machine, fmt::format("{}: {}", error->path1().native(), error->code().message()),
            "Check the path, its permissions and the free space. REPROBOX_HOME moves the store.",
            error->code().value()};
  }
  return {Fault::machine, thrown.what()};
}

}  // namespace reprobox
