#include "runner/intake/project/side_choice.hpp"

#include "runner/intake/locks/lock_file.hpp"
#include "runner/intake/project/days.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::project {
namespace {

constexpr std::size_t largest_listing = 64 * mebibyte;

Error no_side(const std::string& option, const std::string& name, const std::string& why) {
  return {Fault::input, fmt::format("--{} {}: {}", option, name, why),
          "A side is a date (2024-10-25), a git revision, the folder of a virtual or conda environment, a lock file\n"
          "(uv, Poetry, PDM, Pipenv, pylock.toml, conda-lock or pixi), a package list or an install log.\n"
          "--good also takes `auto`, which seeks a good day, and `clean`, a fresh clone with an empty home."};
}

SideChoice with_its_lock(Tree tree, const std::string& day) {
  SideChoice side{.tree = std::move(tree), .day = day};
  for (const std::string& name : locks::lock_file_names()) {
    const std::optional<std::string> text = side.tree.text_of(name);
    side.listing = text ? read_listing(name, *text) : std::nullopt;
    if (!side.listing) continue;
    side.listed_in = name;
    break;
  }
  return side;
}

bool is_environment(const fs::path& folder) { return is_virtual_environment(folder) || is_conda_environment(folder); }

SideChoice side_of_environment(const Trees& trees, const fs::path& folder) {
  Listing listing = read_environment(folder, trees.as_it_is().folder);
  const std::string day = listing.day;
  return {trees.as_it_is(), std::move(listing), folder, day};
}

}  // namespace

SideChoice side_on_day(Trees& trees, const std::string& day) {
  if (const std::optional<std::string> commit = trees.commit_on(day)) return with_its_lock(trees.at(*commit), day);
  if (trees.is_shallow())
    progress::warn("this clone is shallow, and may lack the commits of that time. `git fetch --unshallow` gets them.");
  return {.tree = trees.as_it_is(), .day = day};
}

SideChoice choose_side(Trees& trees, const std::string& option, const std::string& name) {
  std::error_code unusable;
  if (fs::is_directory(name, unusable) && is_environment(name)) return side_of_environment(trees, name);
  const bool is_folder = fs::is_directory(name, unusable);
  if (!is_folder && fs::exists(name, unusable)) {
    std::optional<Listing> listing = read_listing(name, read_text_file(name, largest_listing));
    if (!listing) throw no_side(option, name, "this file lists no pip or conda package");
    const std::string day = listing->day.empty() ? day_of_last_change(name) : listing->day;
    return {trees.as_it_is(), std::move(listing), name, day};
  }
  if (is_day(name)) {
    if (name > days_before(today(), -1))
      throw Error(Fault::input, fmt::format("--{} {} lies in the future", option, name));
    return side_on_day(trees, name);
  }
  if (const std::optional<std::string> commit = trees.commit_of(name))
    return with_its_lock(trees.at(*commit), trees.day_of(*commit));
  if (is_folder) throw no_side(option, name, "this folder has no pyvenv.cfg or conda-meta");
  throw no_side(option, name,
                trees.has_history() ? "this is no date, file or revision"
                                    : "this is no date or file, and this folder is no git checkout");
}

SideChoice present_side(const Trees& trees, const Variables& shell) {
  const auto value = [&](const char* name) { return shell.contains(name) ? shell.at(name) : ""; };
  // conda activates its base environment in every shell, so that says nothing of this project.
  const std::string conda = value("CONDA_DEFAULT_ENV") == "base" ? "" : value("CONDA_PREFIX");
  for (const std::string& folder : {value("VIRTUAL_ENV"), conda, std::string(".venv")}) {
    if (!folder.empty() && is_environment(folder)) return side_of_environment(trees, folder);
  }
  return with_its_lock(trees.as_it_is(), "");
}

}  // namespace reprobox::project
