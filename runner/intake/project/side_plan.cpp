#include "runner/intake/project/side_plan.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/client/client.hpp"
#include "runner/intake/project/conda_file.hpp"
#include "runner/intake/project/pythons.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::project {
namespace {

bool lists_conda(const SidePlan& side) { return side.choice.listing && !side.choice.listing->conda.empty(); }
bool lists_only_pip(const SidePlan& side) { return side.choice.listing && side.choice.listing->conda.empty(); }
fs::path own_interpreter(const SidePlan& side) { return side.choice.listing ? side.choice.listing->interpreter : ""; }

// Many projects offer an environment.yml beside the files that their owners really use.
bool uses_conda_file(const SidePlan& side, const SidePlan& other) {
  const Description& description = side.description;
  if (side.choice.listing || description.conda_file.empty() || lists_only_pip(other)) return false;
  return lists_conda(other) || description.requirements().empty();
}

std::string wished_version(const SidePlan& side) {
  if (side.choice.listing && !side.choice.listing->python.empty()) return side.choice.listing->python;
  return side.named_python;
}

// The one that the project's owner would get.
fs::path usual_interpreter(const SidePlan& good, const SidePlan& bad) {
  for (const SidePlan* side : {&bad, &good}) {
    if (!own_interpreter(*side).empty()) return own_interpreter(*side);
  }
  std::string named;
  RE2::PartialMatch(bad.choice.tree.text_of(".python-version").value_or(""), R"((?m)^\D*(3\.\d+))", &named);
  Strings both{bad.description.requires_python, good.description.requires_python};
  std::erase(both, "");
  Strings ranges{join(both, ","), bad.description.requires_python};
  for (const std::string& version : {named, wished_version(good), wished_version(bad)}) {
    if (!version.empty()) ranges.insert(ranges.begin(), "==" + series_of(version) + ".*");
  }
  for (const std::string& range : ranges) {
    if (fs::path found = find_interpreter(range); !found.empty()) return found;
  }
  return {};
}

fs::path interpreter_for(const SidePlan& side, const fs::path& usual) {
  if (!own_interpreter(side).empty()) return own_interpreter(side);
  const std::string series = series_of(wished_version(side));
  if (series.empty() || (!usual.empty() && series_of(version_of_python(usual)) == series)) return usual;
  return find_interpreter("==" + series + ".*");
}

bool has_conda_python(images::Builder& builder, const Strings& specs) {
  return std::ranges::any_of(
      specs, [&](const std::string& spec) { return builder.manager("conda").name_in(spec) == "python"; });
}

void take_python_from_conda(images::Builder& builder, SidePlan& side, const SidePlan& other, const fs::path& usual) {
  side.interpreter.clear();
  const bool has_its_own = !side.conda.empty();
  if (has_conda_python(builder, side.conda) ||
      (has_its_own && side.description.requirements().empty() && !side.description.is_package))
    return;
  std::string version = wished_version(side);
  if (version.empty() && !has_its_own) version = wished_version(other);
  if (version.empty() && !has_its_own && !usual.empty()) version = version_of_python(usual);
  side.conda.push_back(version.empty() ? "python" + side.description.requires_python : "python=" + series_of(version));
}

}  // namespace

void choose_pythons(images::Builder& builder, SidePlan& good, SidePlan& bad) {
  const std::string& named = bad.named_python;
  for (const auto& [side, other] : {std::pair(&good, &bad), std::pair(&bad, &good)}) {
    if (side->choice.listing) side->conda = side->choice.listing->conda;
    if (uses_conda_file(*side, *other)) {
      side->conda = read_conda_file(builder, side->choice.tree, side->description);
    } else {
      std::erase(side->description.files, side->description.conda_file);
    }
  }
  const bool has_namespaces = builder.context().launcher.throw_away() == sandbox::ThrowAway::overlays;
  const bool can_use_conda = has_namespaces && images::find_program("micromamba");
  bool uses_conda = !good.conda.empty() || !bad.conda.empty();
  if (uses_conda && !has_namespaces) {
    throw Unsupported("conda packages are installed in a sandbox, and this host refuses namespaces",
                      "`reprobox doctor` says how to allow them.");
  }
  const fs::path usual = usual_interpreter(good, bad);
  for (SidePlan* side : {&good, &bad}) {
    side->interpreter = interpreter_for(*side, usual);
    if (!named.empty() && !side->interpreter.empty() && series_of(version_of_python(side->interpreter)) != named) {
      progress::warn(fmt::format("the command names python{}, but the {} side has Python {} and runs on that", named,
                                 side->role, version_of_python(side->interpreter)));
    }
    if (uses_conda || !side->interpreter.empty()) continue;
    uses_conda = can_use_conda;
    if (uses_conda) continue;
    if (usual.empty()) {
      throw Unsupported(
          fmt::format("this machine has no Python {}",
                      bad.description.requires_python.empty() ? "3.6 or later" : bad.description.requires_python),
          "Install one, or micromamba, with which reprobox gets it from conda-forge.");
    }
    progress::warn(fmt::format("the {} side had Python {}, which this machine lacks, so it runs on {}", side->role,
                               wished_version(*side), version_of_python(usual)));
    side->interpreter = usual;
  }
  if (!uses_conda) return;
  take_python_from_conda(builder, good, bad, usual);
  take_python_from_conda(builder, bad, good, usual);
}

images::Request request_without_pip(const SidePlan& side) {
  images::Request request{.os = side.interpreter.empty() ? "host" : "host:" + side.interpreter.native(),
                          .arch = sandbox::host_arch(),
                          .as_of = side.choice.day};
  if (!side.conda.empty()) request.specs["conda"] = side.conda;
  return request;
}

std::string side_in_words(const SidePlan& side) {
  const SideChoice& choice = side.choice;
  std::string words =
      choice.tree.commit.empty() ? "this folder as it is" : "commit " + choice.tree.commit.substr(0, 12);
  if (side.interpreter.empty() && side.conda.empty()) return words;
  if (choice.listing) {
    words += fmt::format(", with the packages of {}", choice.listed_in);
  } else {
    words += fmt::format(", with {} resolved as of {}",
                         side.description.files.empty() ? "any packages of --with" : listed(side.description.files),
                         choice.day.empty() ? "today" : choice.day);
  }
  return words + (side.interpreter.empty() ? ", from conda" : ", on Python " + version_of_python(side.interpreter));
}

}  // namespace reprobox::project
