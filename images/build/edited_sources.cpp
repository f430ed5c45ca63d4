#include "images/build/edited_sources.hpp"

#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "images/pip/pip.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

// A lock does not say which folder became which package, so every pairing is tried.
constexpr std::size_t most_edited_folders = 8;

void add_unlocked(const Packages& packages, const Strings& locked, Strings& names) {
  for (const Package& package : packages) {
    if (std::ranges::count(locked, package.sha256) == 0) add_once(names, package.name + " " + package.version);
    add_unlocked(build_tools(package), locked, names);
  }
}

}  // namespace

std::optional<Request> with_earlier_sources(const Request& request, const Pins& pins,
                                            const std::function<bool(const Request&)>& accepts) {
  if (!request.specs.contains("pip")) return std::nullopt;
  Strings current;
  for (const std::string& spec : request.specs.at("pip")) {
    const std::optional<StoredFile> file = stored_file_in(spec);
    if (file && is_project_folder(file->name)) add_once(current, file->text());
  }
  Strings earlier;
  for (const Package& package : packages_of(pins, "pip")) {
    if (is_project_folder(package.file)) add_once(earlier, StoredFile{package.sha256, package.file}.text());
  }
  for (const std::string& folder : Strings(current)) {
    if (std::erase(earlier, folder) > 0) std::erase(current, folder);
  }
  if (current.empty() || current.size() != earlier.size() || current.size() > most_edited_folders) return std::nullopt;
  std::ranges::sort(earlier);
  do {
    Request before = request;
    for (std::string& spec : before.specs["pip"]) {
      for (std::size_t i = 0; i < current.size(); ++i) spec = replace_all(spec, current[i], earlier[i]);
    }
    if (accepts(before)) return before;
  } while (std::next_permutation(earlier.begin(), earlier.end()));
  return std::nullopt;
}

Pins with_edited_sources(Builder& builder, const Request& request, const Pins& pins, const fs::path& lock_file) {
  Store& store = builder.context().store;
  const Json question{{"edited_sources", request}, {"locked", sha256(json_text(pins))}};
  if (const std::optional<Json> known = store.recall(question)) return known->get<Pins>();

  Pins edited = pins;
  const Packages& packages = edited.packages["pip"] =
      builder.manager("pip").resolve_near(request, packages_of(pins, "pip"), builder.beneath("pip", pins));
  Strings locked = package_files(pins);
  for (const std::string& hash : local_files(request)) locked.push_back(hash);
  Strings unlocked;
  add_unlocked(packages, locked, unlocked);
  if (!unlocked.empty()) {
    throw Error(Fault::input,
                fmt::format("{} is stale: the project now needs {}, which it does not pin", lock_file.native(),
                            listed_briefly(unlocked, 4)),
                "Write it again with `reprobox lock`.");
  }
  check_pins(edited);
  if (std::ranges::none_of(packages, is_unbuilt)) store.remember(question, edited);
  return edited;
}

}  // namespace reprobox::images
