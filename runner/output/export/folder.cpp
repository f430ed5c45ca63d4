#include "runner/output/export/folder.hpp"

#include "sandbox/base/error.hpp"

namespace reprobox::docker {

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

Export export_record(const Record& record, images::Builder& builder, const fs::path& folder) {
  const Manifest& manifest = record.manifest;
  const Side good = good_side(manifest);
  const std::string image = image_name_for(manifest.name);
  std::optional<images::Pins> pins;
  if (record.lock) pins = record.lock->own;
  Export own = export_side({manifest, manifest.own, pins, image}, builder);
  if (record.lock && good.request != manifest.own.request) pins = record.lock->baseline;
  std::optional<Export> other;
  if (good != manifest.own) other = export_side({manifest, good, pins, image + "-good"}, builder);

  write_export(own, builder.context().store, folder);
  remove_tree(folder / good_side_folder);
  if (other) write_export(*other, builder.context().store, folder / good_side_folder);
  return own;
}

}  // namespace reprobox::docker
