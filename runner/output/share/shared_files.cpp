#include "runner/output/share/shared_files.hpp"

#include <fcntl.h>

#include "images/archive/archive.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

// What pip's manager calls the archive that it makes of a folder.
constexpr std::string_view project_archive_name = "source.tar";

std::string path_from(const fs::path& folder, const std::string& name) { return (folder / name).lexically_normal(); }

}  // namespace

std::optional<FileContent> SharedFiles::content_of(const std::string& path, const Json& entry) {
  if (entry.contains("text") && entry["text"].is_string())
    return FileContent::in_memory(path, entry["text"].get_ref<const std::string&>());
  const std::string hash = entry.contains("sha256") ? value_text(entry["sha256"]) : "";
  if (!blobs_.contains(hash) && is_sha256(hash) && store_.has_blob(hash)) blobs_[hash] = store_.blob(hash);
  if (!blobs_.contains(hash)) return std::nullopt;
  return FileContent::on_disk(path, blobs_[hash]);
}

void SharedFiles::learn(const Side& side) {
  const std::map<std::string, Json> files = entries_of(side.environment, DeltaKind::file);
  for (const auto& [name, value] : entries_of(side.environment, DeltaKind::env)) {
    if (value.is_string() && names_private_file(name) && !redactor_.keeps(name))
      named_private_.insert(path_from(work_folder, value));
  }
  for (const auto& [path, entry] : files) {
    if (entry.contains("link") && has_private_name(path) && !redactor_.keeps_file(path))
      named_private_.insert(path_from(fs::path(path).parent_path(), entry["link"]));
  }
  for (const auto& [path, entry] : files) is_private(path, entry);
  learn_package(side.request.os);
  for (const auto& [manager, specs] : side.request.specs) {
    for (const std::string& spec : specs) learn_package(spec);
  }
}

bool SharedFiles::is_private(const std::string& path, const Json& entry) {
  if (!entry.contains("text") && !entry.contains("sha256")) return false;
  const std::string hash = entry.contains("text") ? sha256(value_text(entry["text"])) : value_text(entry["sha256"]);
  if (hash == sha256("") || redactor_.keeps_file(path)) return false;
  const auto [known, is_new] = is_private_.try_emplace({path, entry});
  if (is_new) {
    const bool is_named = named_private_.contains(path);
    const std::optional<FileContent> content = content_of(path, entry);
    const FileKind kind = content ? learn_file(redactor_, *content, {is_named, finds_homes_}) : FileKind::ordinary;
    known->second = is_named || has_private_name(path) || kind == FileKind::confidential;
    if (kind == FileKind::compressed) not_searched_.insert(path);
    // A few bytes, such as a blank line, are alike in many files.
    const bool is_brief = blobs_.contains(hash) ? fs::file_size(blobs_[hash]) < 8 : entry.value("text", "").size() < 8;
    if (known->second && !is_brief) private_hashes_.insert(hash);
  }
  return known->second || private_hashes_.contains(hash);
}

void SharedFiles::write_redacted(const FileContent& content, const fs::path& file) {
  const Fd target = open_file(file, O_WRONLY | O_CREAT | O_TRUNC);
  std::string pending;
  redact_file(redactor_, content, [&](std::string_view piece) {
    pending += piece;
    if (pending.size() > 64 * kibibyte) write_all(target.get(), std::exchange(pending, {}));
  });
  write_all(target.get(), pending);
}

Json SharedFiles::rewrite(const std::string& path, const Json& entry) {
  const auto [known, is_new] = rewritten_.try_emplace({path, entry}, entry);
  Json& result = known->second;
  if (!is_new) return result;
  if (is_private(path, entry)) {
    left_out_.insert(path);
    return result = {{"text", private_file_text}, {"mode", entry.value("mode", Json("644"))}};
  }
  const std::optional<FileContent> content = content_of(path, entry);
  if (!content || !needs_redaction(redactor_, *content)) return result;
  if (entry.contains("text")) {
    std::string text;
    redact_file(redactor_, *content, [&](std::string_view piece) { text += piece; });
    result["text"] = text;
  } else {
    const TemporaryFolder scratch = store_.scratch();
    write_redacted(*content, scratch.path() / "file");
    result["sha256"] = batch_.add_file(scratch.path() / "file");
  }
  return result;
}

void SharedFiles::learn_package(const std::string& spec) {
  const std::optional<images::StoredFile> file = images::stored_file_in(spec);
  if (!file || projects_.contains(file->sha256) || !store_.has_blob(file->sha256)) return;
  if (file->name != project_archive_name) {
    not_searched_.insert(file->name);
    return;
  }
  ProjectFolder project{store_.scratch()};
  const fs::path tree = project.unpacked.path() / "tree";
  fs::create_directory(tree);
  images::unpack(store_.blob(file->sha256), tree, {.most_bytes = gibibyte});
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(tree)) {
    if (entry.is_symlink() || !entry.is_regular_file() || entry.file_size() == 0) continue;
    const std::string path = entry.path().lexically_relative(tree);
    const FileKind kind = learn_file(redactor_, FileContent::on_disk(path, entry.path()), {false, finds_homes_});
    project.is_private[path] = kind == FileKind::confidential;
    if (kind == FileKind::compressed) not_searched_.insert(path);
  }
  projects_.emplace(file->sha256, std::move(project));
}

std::map<std::string, std::string> SharedFiles::rewrite_project_folders() {
  std::map<std::string, std::string> hashes;
  for (const auto& [hash, project] : projects_) {
    const fs::path tree = project.unpacked.path() / "tree";
    const fs::path draft = project.unpacked.path() / "draft";
    bool changed = false;
    for (const auto& [path, is_left_out] : project.is_private) {
      const FileContent content = FileContent::on_disk(path, tree / path);
      if (!is_left_out && !needs_redaction(redactor_, content)) continue;
      if (is_left_out) {
        left_out_.insert(path);
        write_file(draft, private_file_text, 0600, Durability::cache);
      } else {
        write_redacted(content, draft);
      }
      fs::permissions(draft, fs::status(tree / path).permissions());
      fs::rename(draft, tree / path);
      changed = true;
    }
    if (!changed) continue;
    images::pack_folder(tree, draft);
    hashes[hash] = batch_.add_file(draft);
  }
  return hashes;
}

}  // namespace reprobox
