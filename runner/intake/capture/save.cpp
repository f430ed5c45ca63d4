#include "runner/intake/capture/save.hpp"

#include "runner/formats/manifest/writer.hpp"
#include "runner/intake/capture/host_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

// One entry can stand for a whole folder of the user's own. Elsewhere it would replace what packages put there.
fs::path entry_for_copy(fs::path target) {
  const auto is_own = [](const std::string& folder) {
    return folder.starts_with("/work/") || folder.starts_with("/root/");
  };
  while (is_own(target.parent_path())) target = target.parent_path();
  return target;
}

std::string key_for(const std::string& target) {
  return target.starts_with(std::string(work_folder) + "/") ? target.substr(work_folder.size() + 1) : target;
}

}  // namespace

fs::path files_folder_of(const fs::path& manifest) { return fs::path(manifest).replace_extension(".files"); }

void check_destination(const fs::path& manifest, bool replace) {
  const fs::path folder = files_folder_of(manifest);
  const bool is_stream = manifest == "-" || manifest.native().starts_with("/dev/std");
  if (is_stream || !manifest.has_filename() || manifest == folder || (fs::exists(manifest) && !is_regular(manifest))) {
    throw Error(Fault::input, fmt::format("`{}` cannot hold a capture", manifest.native()),
                "Name a file such as bug.yaml. The files that it needs go into bug.files beside it.");
  }
  if (!replace && fs::exists(fs::symlink_status(folder))) {
    throw Error(Fault::input, fmt::format("{} already exists", folder.native()),
                "Give -o another name, or add --force to overwrite it.");
  }
}

void save(const Draft& draft, const fs::path& manifest) {
  const fs::path folder = files_folder_of(manifest);
  const TemporaryFolder staging(fs::absolute(manifest).parent_path());
  Json files = Json::object();
  for (const auto& [target, copy] : draft.copies) {
    write_file(staging.path() / "new" / fs::path(target).relative_path(), copy.content, copy.executable ? 0755 : 0644);
    const fs::path entry = entry_for_copy(target);
    files[key_for(entry)] = folder.filename() / entry.relative_path();
  }
  Json document = draft.document;
  const Json others = document.value("files", Json::object());
  for (const auto& [target, entry] : others.items()) files.emplace(key_for(target), entry);
  if (!files.empty()) document["files"] = files;
  const std::string text = manifest_yaml(document, draft.comments);

  remove_tree(folder);
  if (!draft.copies.empty()) fs::rename(staging.path() / "new", folder);
  write_file(manifest, text);
}

}  // namespace reprobox::capture
