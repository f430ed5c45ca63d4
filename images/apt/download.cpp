#include "images/apt/download.hpp"

#include <algorithm>

#include "images/apt/solve.hpp"
#include "images/store/blob_batch.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox::images {
namespace {

bool says_not_found(const Reply& reply) { return contains(reply.err, "404") || contains(reply.err, "File not found"); }

[[noreturn]] void explain_failed_download(AptClient& apt, const Packages& failed, const Reply& reply) {
  if (says_not_found(reply)) {
    for (const Package& package : failed) {
      if (std::ranges::count(published_versions(apt, package.name), package.version) > 0) continue;
      throw Error(Fault::environment,
                  fmt::format("version {} of {} is gone from the mirror", package.version, package.name),
                  nearest_on_offer(apt, package.name, package.version) +
                      " Resolve afresh with `reprobox lock`, or ask for a bundle made with `reprobox pack --full`.");
    }
  }
  throw Error(Fault::machine,
              fmt::format("apt cannot download {} {}:\n{}", failed[0].name, failed[0].version, apt_reason(reply)),
              contains(reply.err, "Hash Sum mismatch") || contains(reply.err, "unexpected size")
                  ? "The mirror's file is not the one that was pinned. Try another mirror, or write the lock again."
                  : "Check the network and the proxy, and try again. What arrived is kept.");
}

}  // namespace

void download_debs(AptClient& apt, Store& store, const Packages& packages) {
  Strings command{"/usr/lib/apt/apt-helper", "-q", "download-file"};
  for (const Package& package : packages) {
    if (!package.file.starts_with("pool/") || !package.file.ends_with(".deb") ||
        package.file.find_first_of("%?#") != std::string::npos) {
      throw Error(
          Fault::input,
          fmt::format("the lock gives {} the file {}, which is not in a mirror's pool", package.name, package.file),
          "Write the lock again with `reprobox lock`.");
    }
    command.insert(command.end(),
                   {apt.mirrors().url_of(package.file), apt.folder() / package.sha256, "SHA256:" + package.sha256});
  }
  const progress::Step step("Downloading");
  std::size_t started = 0;
  const Reply reply = apt.run(command, [&](std::string_view line) {
    if (!line.starts_with("Get:")) return;
    progress::status(
        fmt::format("Downloading {} of {} apt packages", std::min(++started, packages.size()), packages.size()));
  });
  progress::status("");

  BlobBatch batch(store);
  for (const Package& package : packages) {
    const fs::path file = apt.folder() / package.sha256;
    if (fs::exists(file) && sha256_of_file(file) == package.sha256) batch.add_file(file);
    fs::remove(file);
  }
  batch.commit();
  Packages failed = packages;
  std::erase_if(failed, [&](const Package& package) { return store.has_blob(package.sha256); });
  if (failed.empty()) return;
  if (says_not_found(reply)) {
    // The release may have moved to the archive since the lock was written.
    const Retirement before = apt.mirrors().retirement;
    apt.load_lists(true);
    if (apt.mirrors().retirement != before) return download_debs(apt, store, failed);
  }
  explain_failed_download(apt, failed, reply);
}

}  // namespace reprobox::images
