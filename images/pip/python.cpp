#include "images/pip/python.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/pins/build_failure.hpp"
#include "images/pins/host_system.hpp"
#include "images/pip/venv.hpp"
#include "images/pip/version.hpp"
#include "images/store/free_space.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::embedded {
std::string_view pip_inside_probe();
}

namespace reprobox::images::pip {
namespace {

const Package* find_pinned(const Packages& packages, std::string_view name) {
  const auto found = std::ranges::find(packages, name, &Package::name);
  return found == packages.end() ? nullptr : &*found;
}

const Package* find_pinned(const Pins& pins, const std::string& manager, std::string_view name) {
  const auto found = pins.packages.find(manager);
  return found == pins.packages.end() ? nullptr : find_pinned(found->second, name);
}

// Of an ABI tag, or of the build of conda's Python.
bool is_free_threaded(const std::string& text) {
  static const RE2 tag(R"(cp3\d+td?$)");
  return RE2::PartialMatch(text, tag);
}

bool tag_suits(const std::string& tag, const std::string& abi, const std::string& python_version) {
  if (tag == "py3" || tag.starts_with("pp3")) return true;
  std::string minor;
  if (!RE2::FullMatch(tag, R"((?:py|cp)3(\d+))", &minor)) return false;
  const bool or_later = tag.starts_with("py") || abi == "abi3";
  return satisfies(python_version, fmt::format("{}3.{}.*", or_later ? ">=" : "==", minor));
}

std::optional<Error> error_in(const sandbox::Outcome& outcome, Context& context, const std::string& action,
                              const std::string& remedy) {
  if (outcome.kind == sandbox::Kind::pass) return std::nullopt;
  sandbox::require_started(outcome);
  expect_free_space(outcome.err, context.store.cache_folder());
  return Error(Fault::environment,
               fmt::format("cannot {} ({}):\n{}", action, outcome.signal.value_or(sandbox::kind_name(outcome.kind)),
                           last_lines(last_lines(outcome.out, 8) + "\n" + outcome.err, 16)),
               remedy);
}

}  // namespace

Json Python::identity() const {
  return {image.layers, image.host_root, image.arch, image.variables, facts.at("version"), executable(), site()};
}

Python find_python(const Beneath& beneath, Context& context) {
  if (const std::string interpreter = host_python(beneath.pins.os); !interpreter.empty())
    return {beneath.image(), venv_facts(interpreter)};
  const bool in_conda = find_pinned(beneath.pins, "conda", "python") != nullptr;
  Python python{beneath.image(), {{"executable", in_conda ? "/opt/conda/bin/python" : "python3"}}};
  const Json question{{"pip_probe", sha256(embedded::pip_inside_probe())},
                      {"on", {python.image.layers, python.image.variables, python.executable()}}};
  std::optional<Json> facts = python.image.host_root ? std::nullopt : context.store.recall(question);
  if (!facts) {
    const TemporaryFolder out = context.store.scratch();
    run_script(script_spec(python, context, embedded::pip_inside_probe(), {}, {}, out.path()), context,
               "find a Python for the pip packages",
               "They need Python 3.6 or later: add python to packages.conda, or python3 to packages.apt.");
    facts = answer_left_in(out.path());
    context.store.remember(question, *facts);
  }
  python.facts = *facts;
  return python;
}

sandbox::Spec script_spec(const Python& python, const Context& context, std::string_view script,
                          const Strings& arguments, const fs::path& input, const fs::path& output) {
  sandbox::Spec spec = spec_for(python.image, context);
  spec.command = {python.executable(), "-I", "-B", "-c", std::string(script)};
  spec.command.insert(spec.command.end(), arguments.begin(), arguments.end());
  spec.folder = "/";
  spec.timeout = std::chrono::hours(2);
  spec.limits.disk = 16 * gibibyte;
  spec.installing = true;
  if (!input.empty()) spec.mounts.push_back({fs::canonical(input), "/reprobox/in", false});
  if (!output.empty()) spec.mounts.push_back({fs::canonical(output), "/reprobox/out", true});
  return spec;
}

void run_script(const sandbox::Spec& spec, Context& context, const std::string& action, const std::string& remedy) {
  if (const auto error = error_in(context.launcher.run(spec), context, action, remedy)) throw Error(*error);
}

void run_build(const sandbox::Spec& spec, Context& context, const Package& source) {
  sandbox::Outcome outcome = context.launcher.run(spec);
  const std::optional<Error> error = error_in(
      outcome, context, "build " + source.file,
      "The build has no network, and only the manifest's apt and conda packages. A C extension needs gcc, libc6-dev "
      "and, without conda, python3-dev. The line --prefer-binary takes an older wheel instead, and a line such as "
      "`--build-constraint-spec cython<3` holds a build tool back.");
  if (error) throw BuildFailure(*error, "pip:" + source.name, std::move(outcome));
}

fs::path file_left_in(const fs::path& folder, const std::string& name) {
  if (contains(name, "/") || !fs::is_regular_file(fs::symlink_status(folder / name))) {
    throw Error(Fault::environment, fmt::format("Python in the sandbox left no file named {}", name));
  }
  return folder / name;
}

Json answer_left_in(const fs::path& folder) {
  return parse_json(read_file(file_left_in(folder, "answer"), 16 * mebibyte), "the answer of Python in the sandbox");
}

Interpreter interpreter_of(const Python& python) {
  return {python.facts.at("version"), is_free_threaded(python.facts.at("abi")), python.image.arch};
}

bool suits(const Package& package, const Interpreter& python) {
  const std::string range = package.details.is_object() ? package.details.value("requires_python", "") : "";
  if (!satisfies(python.version, range)) return false;
  const Strings tags = split(package.build, "-");
  if (tags.size() < 3) return true;
  const std::string& platform = tags.back();
  const bool for_arm = contains(platform, "aarch64");
  if ((for_arm || contains(platform, "x86_64")) && python.arch != (for_arm ? "arm64" : "amd64")) return false;
  const std::string& abi = tags[tags.size() - 2];
  if (abi != "none" && is_free_threaded(abi) != python.free_threaded) return false;
  return std::ranges::any_of(split(tags[tags.size() - 3], "."),
                             [&](const std::string& tag) { return tag_suits(tag, abi, python.version); });
}

std::optional<Interpreter> pinned_python(const Pins& pins) {
  for (const Package* python :
       {find_pinned(pins, "conda", "python"), find_pinned(pins, "apt", "python3"), find_pinned(pins.root, "python3")}) {
    std::string version;
    if (python == nullptr || !RE2::PartialMatch(python->version, R"(^(\d+(?:\.\d+)+))", &version)) continue;
    return Interpreter{version, is_free_threaded(python->build), pins.arch};
  }
  return std::nullopt;
}

bool is_given_as_file(const Package& package) {
  const Json origin = package.details.contains("origin") ? package.details["origin"] : Json();
  return origin == "store" || origin == "url";
}

std::string subdirectory_of(const Package& source) {
  const Json::json_pointer place("/backend/subdirectory");
  return source.details.contains(place) && source.details[place].is_string() ? source.details[place] : "";
}

}  // namespace reprobox::images::pip
