#include "sandbox/base/error.hpp"

#include <system_error>

namespace reprobox {

void throw_errno(std::string_view action, int number) {
  const bool disk_full = number == ENOSPC || number == EDQUOT;
  throw Error(Fault::machine, fmt::format("cannot {}: {}", action, std::generic_category().message(number)),
              disk_full ? "Free some space: `reprobox gc` empties the store, and REPROBOX_HOME moves it." : "", number);
}

}  // namespace reprobox
