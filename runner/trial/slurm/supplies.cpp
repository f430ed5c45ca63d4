#include "runner/trial/slurm/supplies.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>

#include "images/store/blob_batch.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"

namespace reprobox::slurm {
namespace {

constexpr std::string_view own_program = "/proc/self/exe";

// Named after the machine, since on a network disk a lock may not show to others.
std::string owner_file_name() {
  utsname system{};
  check(::uname(&system), "read this machine's name");
  return fmt::format("owner-{}", system.nodename);
}

bool try_to_own(const Fd& owner_file) { return owner_file && ::flock(owner_file.get(), LOCK_EX | LOCK_NB) == 0; }

void remove_abandoned(const fs::path& parent) {
  for (const fs::path& folder : std::vector<fs::path>(fs::directory_iterator(parent), {})) {
    if (!folder.filename().native().starts_with("reprobox-") || fs::is_symlink(folder)) continue;
    const Fd owner_file(::open((folder / owner_file_name()).c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
    std::error_code busy;  // the next command tries again
    if (try_to_own(owner_file)) fs::remove_all(folder, busy);
  }
}

}  // namespace

Supplies::Supplies(const fs::path& parent)
    : folder_(parent), owner_file_(open_file(folder() / "new", O_RDWR | O_CREAT)) {
  // It gets its name once it is locked. Where the disk has no locks, a killed command's folder stays.
  if (try_to_own(owner_file_)) fs::rename(folder() / "new", folder() / owner_file_name());
  remove_abandoned(parent);
  fs::copy_file(own_program, folder() / "reprobox");
}

Strings Supplies::worker_command() const {
  // The node's own file is preferred if it is the same, since AppArmor allows namespaces by a program's path.
  return {"/bin/sh", "-c", R"(cmp -s "$0" "$1" && exec "$0" worker; exec "$1" worker)", fs::read_symlink(own_program),
          folder() / "reprobox"};
}

void Supplies::add(const images::Store& store, const Strings& hashes) {
  for (const std::string& hash : hashes) {
    if (added_.contains(hash) || !store.has_blob(hash)) continue;
    interrupt::stop_if_asked();
    const fs::path blob = store.blob(hash);
    std::error_code other_file_system;
    fs::create_hard_link(blob, folder() / hash, other_file_system);
    if (other_file_system) fs::copy_file(blob, folder() / hash);
    added_.insert(hash);
  }
}

void take_supplies(const fs::path& folder, const Strings& hashes, images::Store& store) {
  // Workers that share a node would otherwise all read the same files over the network.
  const Fd copying = store.lock("supplies");
  images::BlobBatch blobs(store);
  for (const std::string& hash : hashes) {
    if (store.has_blob(hash) || !fs::exists(folder / hash)) continue;
    if (blobs.add_file(folder / hash) != hash) {
      throw Error(Fault::machine, fmt::format("{} was damaged on its way to this node", (folder / hash).native()));
    }
  }
  blobs.commit();
}

}  // namespace reprobox::slurm
