#include "runner/intake/project/trees.hpp"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "images/client/client.hpp"
#include "images/store/blob_batch.hpp"
#include "runner/intake/project/days.hpp"
#include "runner/model/manifest.hpp"
#include "runner/model/source_tree.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::project {
namespace {

constexpr std::uint64_t largest_kept_file = 32 * mebibyte;
constexpr std::uint64_t most_kept_bytes = gibibyte;
constexpr std::size_t most_loose_files = 50'000;

DeltaId id_in_work(const fs::path& name) { return file_id((work_folder / name).lexically_normal().native()); }
Json folder_entry() { return {{"folder", true}, {"mode", "755"}}; }

// What a tool has left, in a folder that git says nothing of.
bool is_a_product(const fs::path& path) {
  static const RE2 name(
      R"(\.(git|hg|svn|tox|nox|env|eggs|pixi|\w+_cache)|__pycache__|node_modules|.*\.(egg-info|pyc))");
  std::error_code unreadable;
  return RE2::FullMatch(path.filename().native(), name) || fs::exists(path / "pyvenv.cfg", unreadable) ||
         fs::exists(path / "conda-meta", unreadable);
}

// `name` itself, or the files beneath it.
void add_loose_files(const fs::path& top, const fs::path& name, const fs::path& store, Strings& names) {
  const fs::path path = name.empty() ? top : top / name;
  if (!name.empty() && (is_a_product(path) || is_beneath(path, store))) return;
  if (names.size() > most_loose_files) {
    throw Error(
        Fault::input,
        fmt::format("{} has more than {} files that git does not track or ignore", top.native(), most_loose_files),
        "Start in the project's own folder, or add its data to .gitignore.");
  }
  if (!fs::is_directory(fs::symlink_status(path))) return names.push_back(name);
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, unreadable))
    add_loose_files(top, name / entry.path().filename(), store, names);
}

}  // namespace

bool Tree::has(const fs::path& name) const {
  return files.contains(id_in_work(name)) || (!folder.empty() && fs::exists(folder / name));
}

std::optional<std::string> Tree::text_of(const fs::path& name) const {
  constexpr std::size_t largest = 64 * mebibyte;
  if (!folder.empty())
    return fs::is_regular_file(folder / name) ? std::optional(read_text_file(folder / name, largest)) : std::nullopt;
  auto file = files.find(id_in_work(name));
  if (file != files.end() && file->second.contains("link"))
    file = files.find(id_in_work(name.parent_path() / value_text(file->second.at("link"))));
  if (file == files.end() || !file->second.contains("sha256")) return std::nullopt;
  return plain_text(read_file(store->blob(file->second.at("sha256")), largest));
}

Strings Tree::names_in(const fs::path& subfolder) const {
  Strings names;
  for (const auto& [id, file] : files) {
    const fs::path name = fs::path(id.name()).lexically_relative(work_folder);
    if (id.kind() == DeltaKind::file && !file.contains("folder") && name.parent_path() == subfolder)
      names.push_back(name);
  }
  return names;
}

Trees::Trees(fs::path folder, images::Store& store, const Strings& only)
    : folder_(std::move(folder)), store_(store), current_{.store = &store, .folder = folder_} {
  current_.files[file_id(work_folder)] = folder_entry();
  try {
    if (images::find_program("git")) repository_.emplace(folder_);
  } catch (const Error& error) {
    if (error.fault() != Fault::input) throw;
    if (fs::exists(folder_ / ".git")) progress::warn(error.what());
  }
  // A download may lie in some other project's checkout.
  if (repository_ && names_from_git({"ls-tree", "--name-only", "-z", "HEAD"}).empty()) repository_.reset();
  if (repository_) {
    read_checkout();
  } else {
    Strings names = only;
    if (names.empty()) add_loose_files(folder_, "", fs::weakly_canonical(store_.cache_folder()), names);
    add_files(names);
  }
}

Strings Trees::names_from_git(const Strings& arguments) const {
  return split(repository_->ask(arguments).value_or(""), std::string(1, '\0'));
}

void Trees::add_files(const Strings& names) {
  images::BlobBatch blobs(store_);
  for (const fs::path name : names) {
    const fs::path path = folder_ / name;
    const fs::file_status status = fs::symlink_status(path);
    if (!fs::exists(status)) continue;
    for (fs::path above = name.parent_path(); !above.empty(); above = above.parent_path()) {
      if (!current_.files.try_emplace(id_in_work(above), folder_entry()).second) break;
    }
    if (fs::is_symlink(status)) {
      current_.files[id_in_work(name)] = {{"link", fs::read_symlink(path).native()}};
    } else if (fs::is_directory(status)) {
      current_.files[id_in_work(name)] = folder_entry();
    } else if (fs::is_regular_file(status) && ::access(path.c_str(), R_OK) == 0 &&
               fs::file_size(path) <= largest_kept_file && bytes_ < most_kept_bytes) {
      bytes_ += fs::file_size(path);
      const bool is_program = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
      current_.files[id_in_work(name)] = {{"sha256", blobs.add_file(path)}, {"mode", is_program ? "755" : "644"}};
    } else {
      if (left_out_.empty())
        progress::warn(
            fmt::format("files that are too large to keep or cannot be read, such as {}, stay as they are "
                        "in every trial, and out of a bundle",
                        name.native()));
      left_out_.insert(id_in_work(name));
    }
  }
  blobs.commit();
}

void Trees::read_checkout() {
  const std::string head = *repository_->commit_of("HEAD");
  head_ = repository_->files_of(head, std::string(work_folder), store_);
  const Strings tracked = names_from_git({"ls-files", "-z"});
  add_files(tracked);
  const Strings touched =
      names_from_git({"diff-index", "--relative", "--name-only", "-z", "--ignore-submodules", "HEAD"});
  for (const std::string& name : tracked) unchanged_.insert(id_in_work(name));
  for (const std::string& name : touched) unchanged_.erase(id_in_work(name));
  const bool edited = std::ranges::any_of(touched, [&](const std::string& name) {
    const DeltaId id = id_in_work(name);
    return !head_.contains(id) || !current_.files.contains(id) || head_.at(id) != current_.files.at(id);
  });

  // What a submodule holds counts as untracked, so it is the same on both sides.
  Strings others = names_from_git({"ls-files", "-z", "--others", "--exclude-standard"});
  std::ranges::copy_if(tracked, std::back_inserter(others),
                       [&](const std::string& name) { return fs::is_directory(fs::symlink_status(folder_ / name)); });
  const fs::path store = fs::weakly_canonical(store_.cache_folder());
  Strings loose;
  for (std::string name : others) {
    if (name.ends_with('/')) name.pop_back();
    bool lies_in_a_product = false;
    for (fs::path above = name; !above.empty() && !lies_in_a_product; above = above.parent_path())
      lies_in_a_product = is_a_product(folder_ / above);
    if (!lies_in_a_product) add_loose_files(folder_, name, store, loose);
  }
  const Environment before = current_.files;
  add_files(loose);
  for (const auto& [id, file] : current_.files) {
    const bool is_outermost = before.contains(file_id(fs::path(id.name()).parent_path().native()));
    if (!before.contains(id) && is_outermost) untracked_.push_back(id.name());
  }
  for (const DeltaId& id : left_out_) untracked_.push_back(id.name());
  current_.files[DeltaId(DeltaKind::git, work_folder)] = SourceTree{".", head, edited, untracked_};
}

Tree Trees::at(const std::string& commit) {
  const DeltaId id(DeltaKind::git, work_folder);
  Environment committed = repository_->files_of(commit, std::string(work_folder), store_);
  for (auto& [name, file] : committed) {
    if (unchanged_.contains(name) && current_.files.contains(name) && head_.contains(name) && head_.at(name) == file)
      file = current_.files.at(name);
  }
  committed[id] = SourceTree{".", commit, false, untracked_};
  Tree tree{.files = current_.files, .store = &store_, .commit = commit};
  take_tree(id, committed, tree.files);
  return tree;
}

std::optional<std::string> Trees::commit_of(const std::string& revision) const {
  return repository_ ? repository_->commit_of(revision) : std::nullopt;
}

std::optional<std::string> Trees::commit_on(const std::string& day) const {
  if (!repository_) return std::nullopt;
  const std::string commit = trim(
      repository_->ask({"rev-list", "--first-parent", "--max-count=1", "--before=" + day + "T23:59:59Z", "HEAD", "--"})
          .value_or(""));
  // The project may have come into the repository later.
  const bool holds_it = !commit.empty() && !names_from_git({"ls-tree", "--name-only", "-z", commit}).empty();
  return holds_it ? std::optional(commit) : std::nullopt;
}

std::string Trees::day_of(const std::string& commit) const {
  const Strings words =
      split(repository_->ask({"rev-list", "--timestamp", "--max-count=1", commit, "--"}).value_or("0"));
  return day_of_time(static_cast<std::time_t>(parse_number(words.at(0)).value_or(0)));
}

bool Trees::is_shallow() const { return repository_ && fs::exists(repository_->git_folder() / "shallow"); }

std::string Trees::tagged_version() const {
  std::string version;
  const std::optional<std::string> tag =
      repository_ ? repository_->ask({"describe", "--tags", "--abbrev=0", "--match", "*[0-9]*"}) : std::nullopt;
  RE2::PartialMatch(tag.value_or(""), R"((\d+(?:\.\d+)*))", &version);
  return version;
}

}  // namespace reprobox::project
