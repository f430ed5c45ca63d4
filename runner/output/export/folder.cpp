#include "runner/output/export/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/new_file.hpp"

namespace reprobox::docker {
namespace {

// Docker copies the modes of folders too, and the user's umask is no part of the case.
void make_export_folders(fs::path folder, const fs::path& below) {
  for (const fs::path& part : below) {
    folder /= part;
    if (fs::create_directories(folder)) fs::permissions(folder, fs::perms(0755));
  }
}

void write_exported_file(const ExportedFile& file, const images::Store& store, const fs::path& path) {
  NewFile target(path.parent_path());
  if (file.sha256.empty()) {
    write_all(target.descriptor(), file.text);
  } else {
    const Fd source = open_file(store.blob(file.sha256), O_RDONLY);
    std::string buffer(64 * kibibyte, '\0');
    while (const std::size_t count = read_some(source.get(), buffer.data(), buffer.size())) {
      interrupt::stop_if_asked();
      write_all(target.descriptor(), {buffer.data(), count});
    }
  }
  target.publish(path, file.mode, Durability::cache);
}

// Each file appears whole. The Dockerfile has no instruction until all else is there, so an export that is killed here
// cannot be built, and is known for ours when it is written again.
void write_in_place(const Export& exported, const images::Store& store, const fs::path& folder) {
  fs::create_directories(folder);
  write_exported_file({fmt::format("{}\n# It was stopped before it was whole. Run it again.\n", dockerfile_heading)},
                      store, folder / "Dockerfile");
  for (const std::string_view name : {image_files_folder, good_side_folder, std::string_view("seccomp.json")})
    remove_tree(folder / name);
  for (const auto& [name, file] : exported.files) {
    if (name == "Dockerfile") continue;
    make_export_folders(folder, fs::path(name).parent_path());
    write_exported_file(file, store, folder / name);
  }
  write_exported_file(exported.files.at("Dockerfile"), store, folder / "Dockerfile");
}

bool is_on_same_file_system(const fs::path& one, const fs::path& other) {
  struct stat first {};
  struct stat second {};
  return ::stat(one.c_str(), &first) == 0 && ::stat(other.c_str(), &second) == 0 && first.st_dev == second.st_dev;
}

}  // namespace

void require_replaceable(const fs::path& folder) {
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw Error(Fault::input, fmt::format("{} is not a folder", folder.native()), "Give -o the name of a folder.");
  }
  if (fs::is_regular_file(folder / "Dockerfile") && read_file(folder / "Dockerfile").starts_with(dockerfile_heading))
    return;
  for (const std::string_view name : {image_files_folder, good_side_folder, std::string_view("seccomp.json")}) {
    if (!fs::exists(folder / name)) continue;
    throw Error(Fault::input, fmt::format("{} is in the way, and no export made it", (folder / name).native()),
                "Give -o another folder.");
  }
}

void write_export(const Export& exported, images::Store& store, const fs::path& folder) {
  for (const auto& [name, file] : exported.files) {
    if (file.sha256.empty() || store.has_blob(file.sha256)) continue;
    throw Error(Fault::input, fmt::format("the content of {} is not in this machine's store", name),
                "A record names its files by hash. Export its manifest, or a bundle that `reprobox pack --full` made.");
  }
  // A new folder is made in the store and moved, so that it appears whole or not at all.
  const fs::path target = (fs::absolute(folder) / "").lexically_normal().parent_path();
  fs::create_directories(target.parent_path());
  const TemporaryFolder scratch = store.scratch();
  if (!fs::exists(fs::symlink_status(target)) && is_on_same_file_system(scratch.path(), target.parent_path())) {
    write_in_place(exported, store, scratch.path() / "export");
    if (::rename((scratch.path() / "export").c_str(), target.c_str()) == 0) return;
  }
  write_in_place(exported, store, target);
}

Export export_record(const Record& record, images::Builder& builder, const fs::path& folder) {
  const Manifest& manifest = record.manifest;
  const Side good = good_side(manifest);
  const std::string image = image_name_for(manifest.name);
  std::optional<images::Pins> pins;
  if (record.lock) pins = record.lock->own;
  Export both = export_side({manifest, manifest.own, pins, image}, builder);
  if (record.lock && good.request != manifest.own.request) pins = record.lock->baseline;
  if (good != manifest.own) {
    for (auto& [name, file] : export_side({manifest, good, pins, image + "-good"}, builder).files)
      both.files[fmt::format("{}/{}", good_side_folder, name)] = std::move(file);
  }
  write_export(both, builder.context().store, folder);
  return both;
}

}  // namespace reprobox::docker
