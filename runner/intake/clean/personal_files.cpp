#include "runner/intake/clean/personal_files.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reprobox::clean {
namespace {

constexpr std::size_t most_listed_entries = 500;
constexpr std::size_t most_personal_files = 2000;
// A package with more is one difference. Most of its files are needed, and finding each would take its own search.
constexpr std::size_t most_files_of_a_package = 8;

fs::file_status status_of(const fs::path& path) {
  std::error_code unreadable;
  return fs::symlink_status(path, unreadable);
}

bool holds_packages(const fs::path& folder) {
  const fs::path name = folder.filename();
  return name == "site-packages" || name == "dist-packages" || name == "node_modules" || name == "gems";
}

// The paths that lie beneath `folder`, which follow it in the set.
auto paths_in(const std::set<fs::path>& paths, const fs::path& folder) {
  const auto first = paths.upper_bound(folder);
  return std::pair(first,
                   std::find_if(first, paths.end(), [&](const fs::path& one) { return !is_beneath(one, folder); }));
}

Json local_entry(const fs::path& path, const char* state) {
  if (!fs::exists(status_of(path))) return nullptr;
  std::error_code unreadable;
  const auto mode = static_cast<unsigned>(fs::status(path, unreadable).permissions()) & 0777;
  if (fs::is_directory(status_of(path))) return {{"folder", true}, {"mode", fmt::format("{:03o}", mode)}};
  return {{"local", state}, {"mode", fmt::format("{:03o}", mode)}};
}

}  // namespace

bool PersonalFiles::is_personal(const fs::path& path) const {
  if (is_beneath(folder_, path) || is_beneath(home_, path)) return false;
  if (installations_.holds(path) || installations_.lie_in(path)) return false;
  if (checkout_ && is_beneath(path, checkout_->top())) return !checkout_->is_in_clone(path);
  if (home_.empty() || !is_beneath(path, home_)) return false;
  // A folder that is no checkout is the same on both sides. If that is the home itself, only its dotfiles go.
  if (checkout_ || !is_beneath(path, folder_) || !is_beneath(folder_, home_)) return true;
  return folder_ == home_ && path.lexically_relative(home_).native().starts_with('.');
}

// Notes each file on the way, as the kernel would walk it. Gives the real path, or an empty one if nothing is there.
fs::path PersonalFiles::follow(const fs::path& path) {
  constexpr int most_links = 40;
  Strings ahead = split(path.native(), "/");
  fs::path here = "/";
  for (int links = 0; !ahead.empty() && links < most_links;) {
    const std::string name = ahead.front();
    ahead.erase(ahead.begin());
    const fs::path next = name == ".." ? here.parent_path() : name == "." ? here : here / name;
    if (next == "/proc" || next == "/sys") return {};
    if (checkout_ && !checkout_->doubtful().empty() && checkout_->doubtful().contains(next)) doubtful_.insert(next);
    const fs::file_status status = status_of(next);
    if (!fs::exists(status)) {
      // A folder of HEAD may have been removed whole.
      if (checkout_)
        std::ranges::copy_if(checkout_->doubtful(), std::inserter(doubtful_, doubtful_.end()),
                             [&](const fs::path& file) { return is_beneath(file, next); });
      return {};
    }
    const bool is_added = is_personal(next);
    if (is_added) added_.insert(next);
    std::error_code gone;
    // A link to a file stands for that file, as when dotfiles are kept in a repository.
    if (!fs::is_symlink(status) || (is_added && !fs::is_directory(next, gone))) {
      here = next;
      continue;
    }
    ++links;
    const fs::path target = fs::read_symlink(next, gone);
    const Strings names = split(target.native(), "/");
    ahead.insert(ahead.begin(), names.begin(), names.end());
    if (target.is_absolute()) here = "/";
  }
  return here;
}

void PersonalFiles::note_listing(const fs::path& folder) {
  const bool is_in_checkout = checkout_ && is_beneath(folder, checkout_->top());
  if (!is_in_checkout && (home_.empty() || !is_beneath(folder, home_))) return;
  if (installations_.holds(folder)) return;
  if (is_in_checkout) {
    // An edit does not show in a listing, but a removal does.
    std::ranges::copy_if(checkout_->doubtful(), std::inserter(doubtful_, doubtful_.end()), [&](const fs::path& file) {
      return is_beneath(file, folder) && !fs::exists(status_of(file));
    });
  }
  std::vector<fs::path> entries;
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder, unreadable); entry != fs::end(entry); entry.increment(unreadable)) {
    if (is_personal(entry->path())) entries.push_back(entry->path());
    if (entries.size() <= most_listed_entries) continue;
    if (!added_.contains(folder)) crowded_.insert(folder);  // else they go with the folder
    return;
  }
  added_.insert(entries.begin(), entries.end());
}

void PersonalFiles::note(const sandbox::Activity& activity, const fs::path& new_top) {
  const auto visit = [&](std::string path) {
    if (checkout_ && is_beneath(path, new_top)) path.replace(0, new_top.native().size(), checkout_->top());
    return follow(path);
  };
  for (const std::string& path : activity.used) {
    const fs::path real = visit(path);
    if (!activity.unread.contains(path) && fs::is_directory(status_of(real))) note_listing(real);
  }
  for (const std::string& path : activity.written) visit(path);
  for (const auto& [path, reason] : activity.refused) visit(path);
  for (const auto& [path, similar] : activity.missing) visit(path);
}

std::set<fs::path> PersonalFiles::with_large_folders_whole() const {
  std::set<fs::path> paths;
  std::ranges::copy_if(added_, std::inserter(paths, paths.end()),
                       [&](const fs::path& one) { return is_personal(one); });
  const auto fold = [&](std::size_t most, const auto& may_fold) {
    for (const fs::path& folder : paths) {
      if (!may_fold(folder)) continue;
      const auto [first, last] = paths_in(paths, folder);
      if (static_cast<std::size_t>(std::distance(first, last)) > most) paths.erase(first, last);
    }
  };
  fold(most_files_of_a_package, [](const fs::path& folder) { return holds_packages(folder.parent_path()); });
  // The deepest folders first.
  for (std::ptrdiff_t depth = 32; depth > 0 && paths.size() > most_personal_files; --depth) {
    fold(most_files_of_a_package,
         [&](const fs::path& folder) { return std::distance(folder.begin(), folder.end()) == depth; });
  }
  return paths;
}

void PersonalFiles::fill(Manifest& manifest, images::Store& store) {
  Environment& own = manifest.own.environment;
  Environment& good = manifest.baseline->environment;
  for (Environment* side : {&own, &good}) {
    std::erase_if(*side, [](const auto& entry) { return entry.first.kind() == DeltaKind::file; });
  }
  // It is no difference, but marks the sides as these where the command touches nothing of the user's.
  const DeltaId folder = file_id(folder_.has_relative_path() ? folder_.native() : "/usr");
  own[folder] = good[folder] = {{"local", "present"}, {"mode", "755"}};
  for (const fs::path& path : with_large_folders_whole()) {
    own[file_id(path.native())] = local_entry(path, "present");
    good[file_id(path.native())] = nullptr;
  }
  for (const fs::path& path : doubtful_) {
    if (!originals_.contains(path)) originals_[path] = checkout_->original_of(path, store);
    if (!originals_[path]) continue;
    own[file_id(path.native())] = local_entry(path, "edited");
    good[file_id(path.native())] = *originals_[path];
  }
}

}  // namespace reprobox::clean
