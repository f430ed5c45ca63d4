#include "images/store/damage.hpp"

#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <memory>

#include "sandbox/base/error.hpp"
#include "sandbox/base/parallel.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

// A sum, so that the order in which files are listed does not matter.
std::uint64_t outline_of(const fs::path& folder) {
  std::string top = folder;
  const std::array<char*, 2> roots{top.data(), nullptr};
  const std::unique_ptr<FTS, int (*)(FTS*)> walk(::fts_open(roots.data(), FTS_PHYSICAL | FTS_NOCHDIR, nullptr),
                                                 ::fts_close);
  if (!walk) throw_errno("read " + top);
  std::uint64_t sum = 0;
  while (const FTSENT* entry = ::fts_read(walk.get())) {
    if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS) continue;
    const struct stat& status = *entry->fts_statp;
    const bool is_file = S_ISREG(status.st_mode);
    const std::array<std::int64_t, 3> facts{status.st_mode, is_file ? status.st_size : 0,
                                            is_file ? status.st_mtime : 0};
    Sha256 hash;
    hash.add(entry->fts_path + top.size());
    hash.add({reinterpret_cast<const char*>(facts.data()), sizeof facts});
    sum += *parse_number(hash.finish().substr(0, 15), 16);
  }
  return sum;
}

// A layer's own modification time says when it was last known to be whole.
void mark_as_whole(const fs::path& layer) {
  ::utimensat(AT_FDCWD, layer.c_str(), nullptr, 0);  // in a read-only store, it is looked at every time
}

bool is_since_boot(std::time_t time) {
  timespec uptime{};
  ::clock_gettime(CLOCK_BOOTTIME, &uptime);
  const std::time_t now = std::time(nullptr);
  return time > now - uptime.tv_sec && time <= now + 1;
}

}  // namespace

Json outline_question(const fs::path& layer) { return {"outline", layer.filename()}; }

void remember_outline(Store& store, const fs::path& draft, const fs::path& layer) {
  store.remember(outline_question(layer), outline_of(draft), Durability::lasting);
  mark_as_whole(draft);
}

bool is_whole_layer(const Store& store, const fs::path& layer) {
  struct stat status {};
  if (::stat(layer.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return false;
  // Without its outline, as after an `rm -rf` of the store that was stopped, no damage to it could be noticed.
  if (is_since_boot(status.st_mtime)) return store.has_answer(outline_question(layer));
  const std::optional<Json> outline = store.recall(outline_question(layer));
  if (!outline || *outline != outline_of(layer)) return false;
  mark_as_whole(layer);
  return true;
}

void expect_undamaged(Store& store, const Strings& layers) {
  Strings damaged = layers;
  for_each_index(layers.size(), threads_up_to(layers.size()), [&](std::size_t index) {
    const fs::path layer = layers[index];
    const std::optional<Json> outline =
        layer.parent_path() == store.cache_folder() / "layers" ? store.recall(outline_question(layer)) : std::nullopt;
    if (!outline || *outline == outline_of(layer)) return damaged[index].clear();
    const TemporaryFolder bin = store.scratch();
    ::rename(layer.c_str(), (bin.path() / "damaged").c_str());  // fails if another process was quicker
  });
  std::erase(damaged, "");
  if (damaged.empty()) return;
  throw Error(Fault::machine,
              fmt::format("something changed the store's layer {}, which is now dropped", listed(damaged)),
              "Run the command again: that builds it afresh.");
}

}  // namespace reprobox::images
