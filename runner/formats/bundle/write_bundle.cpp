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

fs::path stored_blob(const images::Store& store, const std::string& name, const BundledBlob& blob) {
  if (store.has_blob(blob.sha256)) return store.blob(blob.sha256);
  throw Error(Fault::input, fmt::format("the content of {} is not in this machine's store", name),
              "A record names its files by hash. Pack it on the machine that made it, or pack its manifest.");
}

}  // namespace

std::vector<PackedFile> write_bundle(const Record& source, const images::Store& store, int fd, const Packing& packing) {
  // Bytes that are not UTF-8 change in JSON, and the manifest must show what a replay will read.
  const Record record = read_record(Json::parse(json_text(record_json(source))), "the record to pack");
  const BundleLayout layout = lay_out_bundle(record, packing.full);
  const std::map<std::string, std::string> documents = documents_of(record, layout, packing);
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
  // Packages are compressed already. Past this budget the rest stays as it is too, or readers would take it for a bomb.
  std::uint64_t compressible = most_unpacked_bytes(0) / 2;
  for (const auto& [name, blob] : layout.blobs) {
    const fs::path file = stored_blob(store, name, blob);
    const std::uint64_t size = fs::file_size(file);
    const bool compress = !blob.is_package && size <= compressible;
    compressible = compress ? compressible - size : compressible + 16 * size;
    tarball.add_file(top + name, file, blob.executable ? 0755 : 0644, compress);
    packed.push_back({name, size});
  }
  tarball.finish();
  return packed;
}

}  // namespace reprobox
