#include "images/apt/deb.hpp"

#include <algorithm>

#include "images/archive/archive.hpp"
#include "images/archive/folder_as_root.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/parallel.hpp"

namespace reprobox::images {

Stanza control_of(const fs::path& deb, Store& store) {
  const TemporaryFolder folder = store.scratch();
  unpack(deb, folder.path(), {.member = "control.tar", .most_bytes = 64 * mebibyte});
  const std::vector<Stanza> stanzas = read_stanzas(FolderAsRoot(folder.path()).read("control", mebibyte).value_or(""));
  if (stanzas.empty()) throw Error(Fault::input, "a .deb file has no control data", "Build it with dpkg-deb.");
  return stanzas[0];
}

void stage_debs(const Packages& packages, Store& store, const fs::path& folder) {
  std::vector<const Package*> queue;
  for (const Package& package : packages) queue.push_back(&package);
  std::ranges::sort(queue, std::greater(), &Package::size);
  constexpr std::size_t most_threads = 4;  // each holds an xz dictionary
  for_each_index(queue.size(), threads_up_to(most_threads), [&](std::size_t index) {
    decompress_members(store.blob(queue[index]->sha256), folder / (queue[index]->name + ".deb"));
  });
}

}  // namespace reprobox::images
