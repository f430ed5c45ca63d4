#include "images/pip/resolver.hpp"

#include <algorithm>

#include "images/pins/build_failure.hpp"
#include "images/pins/stored_file.hpp"
#include "images/pip/version.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::images::pip {
namespace {

constexpr std::size_t deepest_build = 4;

// A package's own words may name releases alone: no option, URL or file.
void check_build_requirements(const Strings& requirements, const std::string& file) {
  for (const std::string& line : requirements) {
    try {
      if (!is_option_line(line) && parse_requirement(line).location.empty()) continue;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reported below, as the package's fault
    }
    throw Error(Fault::environment, fmt::format("{} is built with `{}`, which is no release on an index", file, line),
                "Build its wheel yourself and list that file.");
  }
}

// As host_metadata.py has it: one archive may hold several projects.
std::string key_of(const Package& source) { return source.sha256 + "/" + subdirectory_of(source); }

// An older setuptools imports what this Python lacks: pkgutil.ImpImporter from 3.12, and distutils on Debian.
Strings tools_that_can_run(const Python& python) {
  if (satisfies(python.facts.at("version").get<std::string>(), ">=3.12")) return {"setuptools>=66.1.1"};
  return python.facts.at("has_distutils").get<bool>() ? Strings{} : Strings{"setuptools>=60.10"};
}

// The packages, then their build tools, then theirs.
Packages with_all_tools(Packages packages) {
  for (std::size_t next = 0; next < packages.size(); ++next) {
    for (Package& tool : build_tools(packages[next])) packages.push_back(std::move(tool));
  }
  return packages;
}

}  // namespace

Resolver::Resolver(Context& context, HostPip& host, Installer& installer, const Python& python, const Strings& specs,
                   const std::string& as_of, const Packages& earlier)
    : context_(context),
      host_(host),
      installer_(installer),
      python_(python),
      earlier_(earlier),
      question_(host.resolution_question(specs, python.facts, as_of)) {
  if (std::ranges::count(specs, "--require-hashes") != 0) {
    for (const Json& line : question_["requirements"]) {
      if (!line["hashes"].empty()) continue;
      throw Error(Fault::input, fmt::format("the pip line `{}` has no --hash, which --require-hashes demands",
                                            line["text"].get<std::string>()));
    }
  }
  question_["preferred"] = preferred(earlier);
}

// The host needs a pinned package's file only to learn what one of its extras needs, and can ask an index for most.
Json Resolver::preferred(const Packages& packages) const {
  Json list = Json::array();
  for (const Package& package : packages) {
    list.push_back(package);
    const bool is_on_an_index = !context_.offline && !is_given_as_file(package);
    if (!is_on_an_index && context_.store.has_blob(package.sha256))
      list.back()["path"] = context_.store.blob(package.sha256);
  }
  return list;
}

Packages Resolver::resolve() { return solve(question_, {}).packages; }

Resolver::Solution Resolver::solve(Json question, const Strings& building) {
  std::map<std::string, Package> sources;
  Json answer = host_.ask(question);
  for (; answer.contains("build"); answer = host_.ask(question)) {
    const std::string key = answer["build"].at("key");
    Package& source = sources[key] = source_for(answer, building);
    try {
      question["built"][key] = installer_.build_wheel(source, python_);
      source.details.erase(unbuilt_key);
    } catch (const BuildFailure&) {
      // The side still gets its pins, so that it can be compared with one that builds. Installing it fails anew.
      progress::warn(source.file + " does not build, so the lock may lack packages that it needs");
      question["built"][key] = nullptr;
      source.details[unbuilt_key] = true;
    }
  }
  host_.keep_downloads(answer.at("paths"));
  Solution solution{answer.at("packages"), answer.at("wanted")};
  for (Package& package : solution.packages) {
    const auto source = sources.find(answer.at("keys").value(package.name, ""));
    if (source == sources.end()) continue;
    for (const char* key : {"backend", "build_with", "build_needs", unbuilt_key}) {
      if (source->second.details.contains(key)) package.details[key] = source->second.details[key];
    }
  }
  return solution;
}

// The source package that the host stopped at, with its build tools pinned and in the store.
Package Resolver::source_for(const Json& stop, const Strings& building) {
  const Json& facts = stop.at("build");
  Package source;
  source.file = facts.at("file");
  source.sha256 = context_.store.add_file(facts.at("path").get<std::string>());
  for (const Package& same : building.empty() ? earlier_ : Packages{}) {
    if (key_of(same) != facts.at("key").get<std::string>()) continue;
    host_.fetch({same});
    return same;
  }
  // A package that is pinned to a day after as_of was made for the tools of that day.
  const std::string as_of = question_["as_of"];
  pin_tools(source, stop, as_of.empty() ? "" : std::max(as_of, facts.at("uploaded").get<std::string>()), building);
  return source;
}

Package Resolver::with_new_tools(const Package& source) {
  host_.fetch({source});
  Json file = host_.stored_file(StoredFile{source.sha256, source.file}.text());
  file["subdirectory"] = subdirectory_of(source);
  Package changed = source;
  pin_tools(changed, host_.ask({{"task", "build_system"}, {"file", file}}), question_["as_of"], {});
  return changed;
}

// The tools come from the same indexes, but see nothing that is installed, and may always be wheels.
Json Resolver::tools_question(const Package& source, const std::string& as_of) const {
  Json question = question_;
  question["python"]["installed"] = Json::object();
  std::erase_if(question["options"].get_ref<Json::array_t&>(),
                [](const Json& option) { return option["name"] == "--no-binary" || option["name"] == "--no-deps"; });
  question["wishes"] = host_.describe(tools_that_can_run(python_))["requirements"];
  for (Json constraint : question["constraints"]) {
    constraint["hashes"] = Json::array();
    if (!constraint.contains("file") && !constraint.contains("url")) question["wishes"].push_back(constraint);
  }
  question["constraints"] = question_["build_constraints"];

  // Those that built another release of the same project come first.
  Packages built_before = earlier_;
  const auto project = [](const Package& package) {
    return normal_name(package.file.substr(0, package.file.rfind('-')));
  };
  std::stable_partition(built_before.begin(), built_before.end(),
                        [&](const Package& package) { return project(package) == project(source); });
  Packages tools = with_all_tools(built_before);
  tools.erase(tools.begin(), tools.begin() + std::ssize(built_before));
  question.update({{"preferred", preferred(tools)}, {"as_of", as_of}, {"tools_of", source.file}});
  return question;
}

void Resolver::pin_tools(Package& source, const Json& build_system, const std::string& as_of, Strings building) {
  building.push_back(source.file);
  if (building.size() > deepest_build) {
    throw Error(Fault::environment, "source packages need each other to be built: " + join(building, ", "));
  }
  source.details["backend"] = build_system.at("backend");
  Json question = tools_question(source, as_of);
  Strings requirements;
  const auto add_tools = [&](const Strings& more) {
    check_build_requirements(more, source.file);
    requirements.insert(requirements.end(), more.begin(), more.end());
    if (more.empty()) return;
    question["requirements"] = host_.describe(requirements)["requirements"];
    const Solution tools = solve(question, building);
    host_.fetch(tools.packages);
    source.details["build_with"] = tools.packages;
    source.details["build_needs"] = tools.wanted;
  };
  add_tools(build_system.at("requires"));
  Strings further;
  try {
    further = installer_.further_build_requirements(source, python_);
  } catch (const BuildFailure&) {  // NOLINT(bugprone-empty-catch): the build takes the same steps, and reports it
  }
  add_tools(further);
}

}  // namespace reprobox::images::pip
