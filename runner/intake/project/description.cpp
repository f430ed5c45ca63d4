#include "runner/intake/project/description.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/pip/line.hpp"
#include "runner/formats/toml/toml.hpp"
#include "runner/intake/locks/markers.hpp"
#include "runner/intake/project/poetry.hpp"
#include "runner/intake/project/requirement_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::project {
namespace {

using images::pip::normal_name;

// Null if it is missing.
const Json& at_path(const Json& document, const std::string& path) {
  static const Json nothing;
  const Json::json_pointer place(path);
  return document.contains(place) ? document.at(place) : nothing;
}

Strings texts_at(const Json& document, const std::string& path) {
  const Json& list = at_path(document, path);
  return list.is_null() ? Strings() : list.get<Strings>();
}

std::string text_at_path(const Json& document, const std::string& path) {
  const Json& text = at_path(document, path);
  return text.is_string() ? text.get<std::string>() : "";
}

void add_group(const Json& groups, const std::string& name, Strings& seen, Description& description) {
  if (std::ranges::count(seen, name) > 0) return;
  seen.push_back(name);
  for (const auto& [spelling, entries] : groups.items()) {
    if (normal_name(spelling) != name) continue;
    for (const Json& entry : entries) {
      if (entry.is_string()) {
        description.lines.push_back({entry, "pyproject.toml"});
      } else {
        add_group(groups, normal_name(entry.at("include-group").get<std::string>()), seen, description);
      }
    }
  }
}

void add_groups(const Json& document, Description& description) {
  const Json& chosen = at_path(document, "/tool/uv/default-groups");
  for (const char* table : {"/dependency-groups", "/tool/pdm/dev-dependencies"}) {
    Strings seen;
    const Json& groups = at_path(document, table);
    for (const auto& [name, entries] : groups.items()) {
      if (locks::is_usual_group(name) || chosen == "all" || std::count(chosen.begin(), chosen.end(), name) > 0)
        add_group(groups, normal_name(name), seen, description);
    }
  }
  for (const char* list : {"/tool/uv/dev-dependencies", "/tool/rye/dev-dependencies",
                           "/tool/hatch/envs/default/dependencies", "/tool/hatch/envs/test/dependencies"}) {
    for (const std::string& line : texts_at(document, list)) description.lines.push_back({line, "pyproject.toml"});
  }
  for (const std::string& line : texts_at(document, "/tool/uv/constraint-dependencies"))
    description.lines.push_back({"--constraint-spec " + line, "pyproject.toml"});
  for (const std::string& line : texts_at(document, "/tool/uv/build-constraint-dependencies"))
    description.lines.push_back({"--build-constraint-spec " + line, "pyproject.toml"});
  for (const std::string& line : poetry_requirements(at_path(document, "/tool/poetry")))
    description.lines.push_back({line, "pyproject.toml"});
}

// uv takes these from a folder, and a stranger may own the name on an index.
void apply_uv_sources(const Json& sources, Description& description) {
  const auto redirect = [&](std::string& line) {
    std::string name;
    RE2::PartialMatch(line, R"(^\s*([\w.-]+))", &name);
    for (const auto& [spelling, source] : sources.items()) {
      if (normal_name(spelling) != normal_name(name) || normal_name(name) == description.name) continue;
      const std::string place = source.is_object() ? source.value("path", source.value("url", "")) : "";
      if (place.empty()) {
        throw Error(
            Fault::input,
            fmt::format("pyproject.toml: tool.uv.sources takes {} from a place that only uv.lock can name", name),
            "Name a side that has a uv.lock, or a virtual environment.");
      }
      line = contains(place, "://") ? name + " @ " + place : (fs::path(".") / place).native();
    }
  };
  std::ranges::for_each(description.dependencies, redirect);
  for (Line& line : description.lines) redirect(line.text);
}

void read_build_system(const Tree& tree, const Json& document, Description& description) {
  const std::string setup = tree.text_of("setup.py").value_or("");
  const std::string config = tree.text_of("setup.cfg").value_or("");
  const bool has_setup = tree.has("setup.py") || RE2::PartialMatch(config, R"((?im)^\[(metadata|options)\])");
  const bool has_table = document.contains("project");
  const bool is_poetry = !at_path(document, "/tool/poetry/name").is_null();
  const bool names_backend = document.contains("build-system") || at_path(document, "/tool/uv/package") == true;
  description.is_package = has_setup || is_poetry || (has_table && (names_backend || !tree.has("uv.lock")));
  for (const char* key : {"/tool/uv/package", "/tool/poetry/package-mode", "/tool/pdm/distribution"}) {
    if (at_path(document, key) == false) description.is_package = false;
  }
  if (!description.is_package) return;
  for (const char* name : {"setup.py", "setup.cfg"}) {
    if (has_setup && tree.has(name)) description.files.emplace_back(name);
  }
  description.may_not_build = !has_setup && !names_backend;
  const Strings dynamic = texts_at(document, "/project/dynamic");
  description.is_dynamic = (!has_table && !is_poetry) || contains(setup + config, "setup_requires") ||
                           (!is_poetry && std::ranges::any_of(dynamic, [](const std::string& key) {
                             return key.ends_with("dependencies");
                           }));

  Strings& tools = description.build_requires = texts_at(document, "/build-system/requires");
  const std::string backend = text_at_path(document, "/build-system/build-backend");
  if (backend.empty() || backend.starts_with("setuptools")) {
    for (const char* tool : {"setuptools", "wheel"}) add_once(tools, tool);
  }
  // What these backends would ask for when they are first run.
  if (backend.starts_with("hatchling") || backend.starts_with("pdm")) tools.emplace_back("editables");
  if (backend.starts_with("mesonpy")) tools.insert(tools.end(), {"ninja", "patchelf"});
  if (backend.starts_with("scikit_build")) tools.insert(tools.end(), {"ninja", "cmake"});
  // Such a setup.py expects its owner to have installed them.
  for (const std::string tool : {"numpy", "Cython", "pybind11"}) {
    if (!document.contains("build-system") && RE2::PartialMatch(setup, R"((?m)^\s*(import|from) )" + tool + R"(\b)"))
      tools.push_back(tool);
  }
}

void read_pyproject(const Tree& tree, Description& description) {
  const std::optional<std::string> text = tree.text_of("pyproject.toml");
  const Json document = text ? parse_toml(*text, "pyproject.toml") : Json::object();
  for (const char* table : {"/tool/poetry", "/project"}) {
    if (const std::string name = text_at_path(document, std::string(table) + "/name"); !name.empty()) {
      description.name = normal_name(name);
      description.version = text_at_path(document, std::string(table) + "/version");
    }
  }
  description.requires_python = text_at_path(document, "/project/requires-python");
  if (description.requires_python.empty())
    description.requires_python = poetry_range(text_at_path(document, "/tool/poetry/dependencies/python"));
  description.dependencies = texts_at(document, "/project/dependencies");
  for (const auto& [name, lines] : at_path(document, "/project/optional-dependencies").items())
    lines.get_to(description.extras[normal_name(name)]);
  add_groups(document, description);
  if (!tree.has("uv.lock")) apply_uv_sources(at_path(document, "/tool/uv/sources"), description);
  if (document.contains("project") || !description.lines.empty() || !description.name.empty())
    description.files.emplace_back("pyproject.toml");
  read_build_system(tree, document, description);
}

}  // namespace

std::vector<Line> Description::requirements() const {
  static const RE2 named(R"(\s*(\w[\w.-]*)\s*(?:\[([^\]]*)\])?.*)");
  const std::string place = files.empty() ? "" : files[0];
  std::vector<Line> all;
  Strings wanted = wanted_extras;
  for (const auto& [extra, needs] : extras) {
    if (locks::is_usual_group(extra)) add_once(wanted, extra);
  }
  // An extra may ask for another, by the project's own name.
  const auto add = [&](const Line& line) {
    std::string asked, its_extras;
    if (!RE2::FullMatch(line.text, named, &asked, &its_extras) || normal_name(asked) != name)
      return all.push_back(line);
    for (const std::string& extra : split(its_extras, ", ")) add_once(wanted, normal_name(extra));
  };
  for (const std::string& text : dependencies) add({text, place});
  std::ranges::for_each(lines, add);
  for (std::size_t next = 0; next < wanted.size();) {
    const auto extra = extras.find(wanted[next++]);
    for (const std::string& text : extra == extras.end() ? Strings() : extra->second) add({text, place});
  }
  return all;
}

Description describe(const Tree& tree, const std::string& script) {
  Description description;
  const std::optional<std::string> text = script.empty() ? std::nullopt : tree.text_of(script);
  const std::optional<Json> metadata = text ? script_metadata(*text, script) : std::nullopt;
  try {
    if (metadata) {
      return {.files = {script},
              .requires_python = text_at_path(*metadata, "/requires-python"),
              .dependencies = texts_at(*metadata, "/dependencies")};
    }
    read_pyproject(tree, description);
  } catch (const Json::exception& error) {
    throw Error(Fault::input,
                fmt::format("{}: a value has the wrong type: {}", metadata ? script : "pyproject.toml", error.what()),
                "Requirements are a list of texts, such as dependencies = [\"flask>=2\"].");
  }
  read_requirement_files(tree, description);
  for (const char* name : {"environment.yaml", "environment.yml"}) {
    if (tree.has(name)) description.conda_file = name;
  }
  if (!description.conda_file.empty()) description.files.push_back(description.conda_file);
  return description;
}

std::string script_with_metadata(const fs::path& folder, const Strings& command) {
  for (const std::string& word : split(join(command, " "), " \t\n;&|\"'")) {
    std::error_code unusable;
    const fs::path file = (folder / word).lexically_normal();
    if (!fs::is_regular_file(file, unusable) || fs::file_size(file) > 4 * mebibyte) continue;
    const std::string text = plain_text(read_file(file));
    if (contains(text, "# /// script") && script_metadata(text, word)) return file.lexically_relative(folder);
  }
  return "";
}

void add_built_metadata(const Json& metadata, Description& description) {
  static const RE2 names_extra(R"(extra\s*==\s*["']([^"']+))");
  description.name = normal_name(metadata.at("name").get<std::string>());
  description.version = metadata.at("version");
  description.dependencies.clear();
  description.extras.clear();
  for (const std::string& line : metadata.at("requirements").get<Strings>()) {
    const std::size_t semicolon = line.rfind(';');
    std::string extra;
    if (semicolon == std::string::npos || !RE2::PartialMatch(line.substr(semicolon), names_extra, &extra)) {
      description.dependencies.push_back(line);
    } else if (const locks::Condition rest = locks::on_linux(line.substr(semicolon + 1), true)) {
      description.extras[normal_name(extra)].push_back(line.substr(0, semicolon) +
                                                       (rest->empty() ? "" : " ; " + *rest));
    }
  }
}

}  // namespace reprobox::project
