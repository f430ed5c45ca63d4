#include "images/store/free_space.hpp"

#include "sandbox/base/error.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::images {

void expect_free_space(const std::string& errors, const fs::path& folder) {
  std::error_code unknown;
  const std::string said = to_lower(errors);
  const bool said_so =
      contains(said, "no space left") || contains(said, "quota exceeded") || contains(said, "enough free space");
  if (!said_so && fs::space(folder, unknown).available >= mebibyte) return;
  throw_errno("write to the store", ENOSPC);
}

}  // namespace reprobox::images
