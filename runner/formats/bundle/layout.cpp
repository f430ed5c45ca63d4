#include "runner/formats/bundle/layout.hpp"

#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

// A name that every tar and file system takes as it is.
bool is_portable_name(const std::string& name) {
  return name.size() <= 200 && std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || contains("/._-+~%=@", std::string(1, static_cast<char>(letter)));
         });
}

class BlobNamer {
 public:
  // A content that already has a name keeps it.
  const std::string& add(const std::string& wanted, const BundledBlob& blob) {
    const auto [place, is_new] = names_.try_emplace(blob.sha256, wanted);
    if (!is_new) return place->second;
    if (!is_portable_name(wanted) || blobs.contains(wanted)) {
      place->second = (blob.is_package ? "packages/" : "other/") + blob.sha256;
    }
    blobs[place->second] = blob;
    return place->second;
  }

  std::map<std::string, BundledBlob> blobs;

 private:
  std::map<std::string, std::string> names_;  // by hash
};

// store:SHA256/NAME becomes a path that is read back to the same words, so the lock still fits.
void point_at_local_file(std::string& spec, BlobNamer& namer) {
  const std::optional<images::StoredFile> file = images::stored_file_in(spec);
  if (!file) return;
  const std::string stored = file->sha256 + "/" + file->name;
  const std::string name =
      "local/" + (is_portable_name(stored) && !stored.ends_with('.') ? stored : file->sha256 + "/file");
  namer.blobs[name] = {file->sha256};
  spec = replace_all(spec, file->text(), "./" + name);
}

void point_at_bundle(Side& side, const std::string& folder, BlobNamer& namer) {
  for (auto& [id, file] : side.environment) {
    if (id.kind() != DeltaKind::file) continue;
    if (file.contains("from"))
      throw Error(Fault::input, fmt::format("the content of {} was not read", id.name()), "Add --allow host.");
    if (!file.contains("sha256")) continue;
    const bool executable = (parse_number(value_text(file.at("mode")), 8).value_or(0) & 0100) != 0;
    file["from"] = namer.add(folder + id.name(), {file.at("sha256"), executable});
    file.erase("sha256");
  }
  point_at_local_file(side.request.os, namer);
  if (const auto kernel = side.environment.find("machine:kernel"); kernel != side.environment.end()) {
    point_at_local_file(kernel->second.get_ref<std::string&>(), namer);
  }
  for (auto& [manager, specs] : side.request.specs) {
    for (std::string& spec : specs) point_at_local_file(spec, namer);
  }
}

void add_package_blobs(const images::Pins& pins, const Strings& already_in, BlobNamer& namer) {
  std::map<std::string, std::string> file_names;
  for (const images::Package& package : pins.root) file_names[package.sha256] = fs::path(package.file).filename();
  for (const auto& [manager, packages] : pins.packages) {
    for (const images::Package& package : packages) file_names[package.sha256] = fs::path(package.file).filename();
  }
  for (const std::string& hash : images::package_files(pins)) {
    if (std::ranges::count(already_in, hash) > 0) continue;
    const std::string& name = file_names[hash];
    namer.add("packages/" + (name.empty() || name == "." ? hash : name), {.sha256 = hash, .is_package = true});
  }
}

}  // namespace

BundleLayout lay_out_bundle(const Record& record, bool full) {
  BlobNamer namer;
  Manifest manifest = record.manifest;
  point_at_bundle(manifest.own, "files", namer);
  if (manifest.baseline) point_at_bundle(*manifest.baseline, "baseline", namer);
  if (full && record.lock) {
    const Strings already_in = stored_files(record.manifest);
    add_package_blobs(record.lock->own, already_in, namer);
    if (record.lock->baseline) add_package_blobs(*record.lock->baseline, already_in, namer);
    add_package_blobs({.packages = record.lock->kernels}, already_in, namer);
  }
  return {std::move(namer.blobs), manifest_yaml(manifest_json(manifest))};
}

}  // namespace reprobox
