#include "sandbox/confine/one_user.hpp"

#include <unistd.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {
namespace {

// The file is a stranger's, and may be anything.
std::optional<std::uint64_t> uid_in_root(std::string_view user) {
  std::error_code odd;
  if (!fs::is_regular_file("/etc/passwd", odd) || fs::file_size("/etc/passwd", odd) > mebibyte) return std::nullopt;
  for (const std::string& line : split_lines(read_file("/etc/passwd"))) {
    const Strings fields = split(line, ":");
    if (fields.size() > 2 && fields[0] == user) return parse_number(fields[2]);
  }
  return std::nullopt;
}

}  // namespace

void name_servers_that_need_a_user(const Spec& spec, std::vector<Missing>& missing) {
  if (spec.installing || spec.host_root || ::access("/usr/bin/pg_createcluster", F_OK) < 0) return;
  std::error_code absent;
  if (fs::directory_iterator("/usr/lib/postgresql", absent) == fs::directory_iterator()) return;
  const std::optional<std::uint64_t> uid = uid_in_root("postgres");
  if (!uid || uid == spec.system.uid) return;
  missing.emplace_back(fmt::format(
      "PostgreSQL has no cluster and no server: they need the user postgres, and a sandbox has only one user. Be that "
      "user with `system: {{uid: {}}}`, and begin the script with `/usr/lib/postgresql/*/bin/initdb /tmp/db && "
      "/usr/lib/postgresql/*/bin/pg_ctl -D /tmp/db start`.",
      *uid));
}

}  // namespace reprobox::sandbox
