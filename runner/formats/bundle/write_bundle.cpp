#include "images/build/lock_file.hpp"
#include "runner/formats/bundle/bundle.hpp"
#include "runner/formats/bundle/layout.hpp"
#include "runner/formats/bundle/tarball.hpp"
#include "runner/formats/record/record_json.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

std::map<std::string, std::string> documents_of(const Record& record, const BundleLayout& layout,
                                                const Packing& packing) {
  std::map<std::string, std::string> documents = packing.documents;
  documents[bundle_record_name] = json_text(record_json(record), 1) + '\n';
  documents[bundle_manifest_name] = layout.manifest_yaml;
  if (record.lock) {
    documents[bundle_lock_name] =
        images::lock_file_text(*record.lock, record.manifest.own.request, good_side(record.manifest).request);
  }
  return documents;
}

// Refuses what no reader would open, before anything is written.
std::map<std::string, fs::path> stored_blobs(const images::Store& store, const BundleLayout& layout) {
  std::map<std::string, fs::path> files;
  std::uint64_t bytes = largest_bundle_documents;
  for (const auto& [name, blob] : layout.blobs) {
    if (!store.has_blob(blob.sha256)) {
      throw Error(Fault::input, fmt::format("the content of {} is not in this machine's store", name),
                  "A record names its files by hash. Pack it on the machine that made it, or pack its manifest.");
    }
    bytes += fs::file_size(files[name] = store.blob(blob.sha256));
    if (bytes > most_unpacked_bytes || files.size() > most_tar_entries) {
      throw Error(Fault::input,
                  fmt::format("the files pass a bundle's limit of {} or {} files", format_size(most_unpacked_bytes),
                              most_tar_entries),
                  "Use --minimal, or move the large files from `files` to `mounts`.");
    }
  }
  return files;
}

}  // namespace

std::vector<PackedFile> write_bundle(const Record& source, const images::Store& store, int fd, const Packing& packing) {
  // The manifest must show exactly what a replay will read.
  const std::string origin = "the record to pack";
  const Record record = read_record(parse_json(json_text(record_json(source)), origin), origin);
  const BundleLayout layout = lay_out_bundle(record, packing.full);
  const std::map<std::string, std::string> documents = documents_of(record, layout, packing);
  const std::map<std::string, fs::path> stored = stored_blobs(store, layout);
  Json hashes;
  for (const auto& [name, text] : documents) hashes[name] = sha256(text);
  for (const auto& [name, blob] : layout.blobs) hashes[name] = blob.sha256;

  const std::string top = record.id.empty() ? "reprobox-bundle/" : fmt::format("reprobox-{}/", record.id);
  const std::string index = json_text({{"format", bundle_format}, {"files", hashes}}, 1) + '\n';
  TarballWriter tarball(fd);
  tarball.add_text(top + bundle_index_name, index);
  std::vector<PackedFile> packed{{bundle_index_name, index.size()}};
  for (const auto& [name, text] : documents) {
    tarball.add_text(top + name, text);
    packed.push_back({name, text.size()});
  }
  for (const auto& [name, blob] : layout.blobs) {
    // Packages are compressed already.
    tarball.add_file(top + name, stored.at(name), blob.executable ? 0755 : 0644, /*compress=*/!blob.is_package);
    packed.push_back({name, fs::file_size(stored.at(name))});
  }
  tarball.finish();
  return packed;
}

}  // namespace reprobox
