#include "images/pip/venv.hpp"

#include <re2/re2.h>

#include <mutex>

#include "images/archive/archive.hpp"
#include "images/client/client.hpp"
#include "images/merge/merge.hpp"
#include "images/pins/host_system.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::embedded {
std::string_view pip_inside_probe();
}

namespace reprobox::images::pip {
namespace {

// A wheel has no links, and one that did could lead the steps below out of the layer.
void refuse_links(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink())
      throw Error(Fault::environment, fmt::format("a wheel holds the link {}", entry.path().filename().native()));
  }
}

void write_program(const fs::path& file, const std::string& text) { write_file(file, text, 0755, Durability::cache); }

void write_entry_points(const fs::path& list, const fs::path& bin, const std::string& program) {
  static const RE2 entry(R"(([^=/]+?)\s*=\s*([\w.]+)\s*:\s*(\w+)([\w.]*).*)");
  bool are_programs = false;
  for (const std::string& written : split_lines(plain_text(read_file(list)))) {
    const std::string line = trim(written);
    if (line.starts_with('[')) are_programs = line == "[console_scripts]" || line == "[gui_scripts]";
    std::string name, module, first, rest;
    if (!are_programs || !RE2::FullMatch(line, entry, &name, &module, &first, &rest) || name.starts_with('.')) continue;
    write_program(bin / name, fmt::format("#!{0}\nimport sys\nfrom {1} import {2}\nif __name__ == \"__main__\":\n"
                                          "    sys.exit({2}{3}())\n",
                                          program, module, first, rest));
  }
}

void spread_data(const fs::path& data, const fs::path& site, const fs::path& prefix, const std::string& program) {
  const std::string project = split(data.filename().native(), "-").at(0);
  const std::map<std::string, fs::path> folders{
      {"purelib", site},
      {"platlib", site},
      {"data", prefix},
      {"scripts", prefix / "bin"},
      {"headers", prefix / "include" / site.parent_path().filename() / project}};
  for (const auto& [scheme, folder] : folders) {
    if (!fs::is_directory(data / scheme)) continue;
    for (const fs::path& script : std::vector<fs::path>(fs::directory_iterator(data / scheme), {})) {
      if (scheme != "scripts" || !fs::is_regular_file(script)) continue;
      std::string text = read_file(script);
      if (text.starts_with("#!python")) text.replace(2, text.find('\n') - 2, program);
      write_program(script, text);
    }
    fs::create_directories(folder);
    link_tree(data / scheme, folder);
  }
  remove_tree(data);
}

}  // namespace

Json venv_facts(const std::string& interpreter) {
  static std::mutex mutex;
  static std::map<std::string, Json> known;
  const std::scoped_lock lock(mutex);
  if (known.contains(interpreter)) return known.at(interpreter);
  const TemporaryFolder scratch;
  const Reply reply = call({.command = {interpreter, "-I", "-S", "-B", "-c", std::string(embedded::pip_inside_probe()),
                                        scratch.path() / "answer"}});
  if (reply.status != 0) {
    throw Error(Fault::machine, fmt::format("{} does not work: {}", interpreter, last_lines(reply.err, 3)),
                "Python 3.6 or later is needed.");
  }
  Json facts = answer_left_in(scratch.path());
  const std::string abi = facts.at("abi");
  facts["site"] =
      fmt::format("{}/lib/{}{}{}/site-packages", venv_prefix, abi.starts_with("pypy") ? "pypy" : "python",
                  facts.at("markers").at("python_version").get<std::string>(), abi.ends_with('t') ? "t" : "");
  facts["executable"] = fmt::format("{}/bin/python", venv_prefix);
  facts["has_python_command"] = true;
  return known[interpreter] = facts;
}

bool is_venv(const Python& python) { return python.image.host_root && python.image.variables.contains("VIRTUAL_ENV"); }

void unpack_wheel(const fs::path& wheel, const std::string& site, const std::string& program, const fs::path& layer) {
  const fs::path packages = layer.native() + site;
  const fs::path prefix = packages.parent_path().parent_path().parent_path();
  try {
    unpack(wheel, packages, {.most_bytes = 16 * gibibyte});
  } catch (const Error& error) {
    throw Error(error.fault() == Fault::input ? Fault::environment : error.fault(), error.what(), error.remedy());
  }
  refuse_links(packages);
  for (const fs::path& top : std::vector<fs::path>(fs::directory_iterator(packages), {})) {
    if (!fs::is_directory(top)) continue;
    if (top.extension() == ".data") spread_data(top, packages, prefix, program);
    if (top.extension() != ".dist-info") continue;
    write_file(top / "INSTALLER", "pip\n", 0644, Durability::cache);
    if (fs::is_regular_file(top / "entry_points.txt"))
      write_entry_points(top / "entry_points.txt", prefix / "bin", program);
  }
}

// The launcher moves each path of a mount, in the script's text too, to where its copy lies.
void do_without_namespaces(sandbox::Spec& spec, const fs::path& scratch) {
  spec.mode = sandbox::Mode::throw_away;
  spec.folder = "/reprobox";
  for (const std::string& layer : spec.layers) link_tree(layer, scratch);
  for (const std::string& folder : {spec.folder, std::string(venv_prefix)}) {
    fs::create_directories(scratch.native() + folder);
    spec.mounts.push_back({fs::canonical(scratch.native() + folder), folder});
  }
}

}  // namespace reprobox::images::pip
