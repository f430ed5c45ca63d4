#include "images/conda/downloader.hpp"

#include "images/conda/match_spec.hpp"
#include "images/conda/nearest.hpp"
#include "images/pins/stored_file.hpp"
#include "images/store/blob_batch.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images::conda {
namespace {

// The client unpacks all that it fetches. Batches bound that scratch space, and what a kill loses.
constexpr std::uint64_t batch_bytes = 128 * mebibyte;

// The files lie beside the folders that the client unpacked them to.
std::vector<fs::path> package_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    const std::string& path = entry->path().native();
    if (entry->is_symlink()) continue;
    if (entry->is_regular_file() && is_package_file(path)) files.emplace_back(path);
    if (fs::exists(path + ".conda") || fs::exists(path + ".tar.bz2")) entry.disable_recursion_pending();
  }
  return files;
}

std::string hash_fragment(const std::string& hash) {
  return hash.empty() ? "" : (is_sha256(hash) ? "#sha256:" : "#") + hash;
}

bool says_gone(const std::string& complaint) {
  return contains(complaint, "status 404") || contains(complaint, "status 410") ||
         contains(complaint, "Could not read a file:// file");
}

Error download_fault(const Package& package, const std::string& complaint) {
  if (contains(complaint, "doesn't match expectation")) {
    return {Fault::machine, fmt::format("the download of {} does not match its checksum", package.file),
            "The mirror may be damaged: try again, or use another. If the package was rebuilt, lock it again."};
  }
  return {says_gone(complaint) ? Fault::environment : Fault::machine,
          fmt::format("cannot download {}: {}", package.file, complaint),
          "Check the network and the channels in your conda configuration, then try again."};
}

}  // namespace

void Downloader::require_online(const Package& package) const {
  if (is_stored(package.file)) {
    throw Error(Fault::environment, "the store lacks " + fs::path(package.file).filename().string(),
                "Run the manifest that names this file, or a bundle that holds it.");
  }
  if (context_.offline) {
    throw Error(Fault::machine, fmt::format("conda package {} {} is not in the store", package.name, package.version),
                "Run once without --offline, or use a bundle made with `pack --full`.");
  }
}

void Downloader::fetch(const Packages& packages, const std::string& arch) {
  std::vector<const Package*> wanted;
  for (const Package& package : packages) {
    if (context_.store.has_blob(package.sha256)) continue;
    require_online(package);
    wanted.push_back(&package);
  }
  if (wanted.empty()) return;
  for (std::size_t next = 0; next < wanted.size();) {
    progress::status(fmt::format("Downloading conda packages: {} of {} done", next, wanted.size()));
    std::vector<const Package*> batch;
    std::set<std::string> names;  // the client takes one file of a name at a time
    for (std::uint64_t bytes = 0; next < wanted.size() && bytes < batch_bytes; ++next) {
      if (!names.insert(wanted[next]->name).second) break;
      batch.push_back(wanted[next]);
      bytes += wanted[next]->size;
    }
    fetch_batch(std::move(batch), arch);
  }
  progress::status("");
}

void Downloader::fetch_batch(std::vector<const Package*> batch, const std::string& arch) {
  // Runs that want the same files take turns. Others do not wait for a large download.
  const Fd turn = context_.store.lock("conda download " + batch.front()->sha256);
  std::erase_if(batch, [&](const Package* package) { return context_.store.has_blob(package->sha256); });
  if (batch.empty()) return;
  Strings urls;
  for (const Package* package : batch)
    urls.push_back(channels_.download_address(*package) + hash_fragment(package->sha256));
  const TemporaryFolder folder = context_.store.scratch();
  const std::string complaint = client_.download(urls, folder.path()).value_or("the client left no such file");
  // The store files each under the hash that it really has, so a wrong one stays missing.
  BlobBatch arrived(context_.store);
  for (const fs::path& file : package_files_in(folder.path())) arrived.add_file(file);
  arrived.commit();

  const Package* failed = nullptr;
  for (const Package* package : batch) {
    if (context_.store.has_blob(package->sha256)) continue;
    if (failed == nullptr || contains(complaint, fs::path(package->file).filename().native())) failed = package;
  }
  if (failed == nullptr) return;
  if (!says_gone(complaint)) throw download_fault(*failed, complaint);
  const MatchSpec spec{.name = failed->name, .version = "==" + failed->version, .build = failed->build};
  Listings others = client_.search({{channels_.channel_of(label_in(*failed))}, platform_of(arch)}, {spec.name});
  std::erase_if(others, [&](const Listing& other) { return spec.matches(other.package); });
  throw no_such_package(spec, others);
}

std::string Downloader::fetch_unlisted(const Package& package, const std::string& hash) {
  if (is_sha256(hash) && context_.store.has_blob(hash)) return hash;
  require_online(package);
  const TemporaryFolder folder = context_.store.scratch();
  const auto complaint = client_.download({channels_.download_address(package) + hash_fragment(hash)}, folder.path());
  const std::vector<fs::path> files = package_files_in(folder.path());
  if (complaint || files.size() != 1) throw download_fault(package, complaint.value_or("the client left no such file"));
  std::string found = context_.store.add_file(files.front());
  if (is_sha256(hash) && found != hash) throw download_fault(package, "SHA256 doesn't match expectation");
  return found;
}

}  // namespace reprobox::images::conda
