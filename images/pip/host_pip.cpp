#include "images/pip/host_pip.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>

#include "images/client/client.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::embedded {
std::string_view pip_host_files();
std::string_view pip_host_index();
std::string_view pip_host_main();
std::string_view pip_host_resolver();
}  // namespace reprobox::embedded

namespace reprobox::images::pip {
namespace {

constexpr int pip_is_missing = 3;
constexpr std::string_view starter = R"(import sys
try:
    import pip
    assert sys.version_info >= (3, 7) and tuple(map(int, pip.__version__.split(".")[:2])) >= (21, 2)
except (ImportError, AssertionError):
    sys.exit(3)
import host_main
host_main.main()
)";

void show_download(std::string_view line) {
  std::uint64_t size = 0;
  std::string name;
  if (!RE2::FullMatch(std::string(line), R"(downloading (\d+) (.*))", &size, &name)) return;
  const std::string text =
      size == 0 ? "Downloading " + name : fmt::format("Downloading {} ({})", name, format_size(size));
  (size > 50 * mebibyte ? progress::note : progress::status)(text);
}

// The first Python may be a virtual environment without pip.
Reply run_with_pip(const fs::path& folder, const std::string& input) {
  const char* path = std::getenv("PATH");
  for (const std::string& bin : split(path != nullptr ? path : "/usr/bin", ":")) {
    const std::string python = bin + "/python3";
    if (!bin.starts_with('/') || !find_program(python)) continue;
    Call request;
    request.command = {python, "-E", folder / "start.py"};
    request.folder = folder;
    request.input = input;
    request.on_line = show_download;
    Reply reply = call(request);
    progress::status("");
    if (reply.status != pip_is_missing) return reply;
  }
  throw Error(Fault::machine, "pip packages need pip 21.2 or later on this machine, and no python3 on PATH has it",
              "Install it with `sudo apt install python3-pip` or `python3 -m ensurepip --upgrade`.");
}

bool is_local_link(const Option& option) { return option.name == "--find-links" && is_stored(option.value); }

void collect_missing(const Packages& packages, const Store& store, Packages& missing) {
  for (const Package& package : packages) {
    const bool listed = std::ranges::count(missing, package.sha256, &Package::sha256) != 0;
    if (!listed && !store.has_blob(package.sha256)) missing.push_back(package);
    collect_missing(build_tools(package), store, missing);
  }
}

}  // namespace

void HostPip::learn_sources(const Strings& specs) {
  const std::scoped_lock lock(mutex_);
  bool shuts_users_index_out = false;
  for (std::string spec : specs) {
    if (spec.starts_with(constraint_option)) spec.erase(0, constraint_option.size());
    if (!is_option_line(spec)) {
      const std::string location = parse_requirement(spec).location;
      if (is_web_address(location)) urls_.push_back(location);
      continue;
    }
    for (Option option : parse_options(spec)) {
      if (option.name == "--no-index" || option.name == "--index-url") {
        shuts_users_index_out = true;
        instead_of_users_index_ = option;
      }
      if (option.name == "--index-url") option.name = "--extra-index-url";
      const bool known = std::ranges::count(sources_, option.value, &Option::value) != 0;
      const bool is_source = is_web_address(option.value) || option.name == "--trusted-host" || is_local_link(option);
      if (!known && is_source) sources_.push_back(option);
    }
  }
  uses_users_index_ = uses_users_index_ || !shuts_users_index_out;
}

Json HostPip::stored_file(const std::string& location) const {
  const std::optional<StoredFile> file = read_stored_file(location);
  if (!file || !RE2::FullMatch(file->name, R"([\w.+!-]+)")) {
    throw Error(Fault::input, fmt::format("the pip packages name {}, which is not in the store", location));
  }
  return {
      {"name", file->name}, {"origin", "store"}, {"path", context_.store.blob(file->sha256)}, {"sha256", file->sha256}};
}

Json HostPip::describe(const Requirement& requirement) const {
  Requirement bare = requirement;
  bare.location.clear();
  bare.hashes.clear();
  if (bare.name.empty()) bare.name = "unnamed";
  Json line{{"text", text_of(bare)}, {"name", normal_name(requirement.name)}, {"hashes", requirement.hashes}};
  if (is_web_address(requirement.location)) {
    line["url"] = requirement.location;
  } else if (!requirement.location.empty()) {
    line["file"] = stored_file(requirement.location);
  }
  return line;
}

Json HostPip::describe(const Option& option) const {
  if (option.name == "--requirement" || option.name == "--constraint") {
    throw Error(Fault::input, fmt::format("the pip line `{}` names a file that is not here", text_of(option)));
  }
  Json entry{{"name", option.name}, {"value", option.value}};
  if (option.name == "--find-links" && !is_web_address(option.value)) entry["file"] = stored_file(option.value);
  return entry;
}

Json HostPip::describe(const Strings& specs) const {
  Json parts{{"requirements", Json::array()}, {"constraints", Json::array()}, {"options", Json::array()}};
  for (const std::string& spec : specs) {
    if (!is_option_line(spec)) {
      parts["requirements"].push_back(describe(parse_requirement(spec)));
      continue;
    }
    for (const Option& option : parse_options(spec)) {
      if (option.name == constraint_option) {
        parts["constraints"].push_back(describe(parse_requirement(option.value)));
      } else {
        parts["options"].push_back(describe(option));
      }
    }
  }
  return parts;
}

fs::path HostPip::folder() {
  const std::scoped_lock lock(mutex_);
  if (!folder_) {
    const fs::path path = folder_.emplace(context_.store.scratch()).path();
    write_file(path / "start.py", starter);
    write_file(path / "host_files.py", embedded::pip_host_files());
    write_file(path / "host_index.py", embedded::pip_host_index());
    write_file(path / "host_main.py", embedded::pip_host_main());
    write_file(path / "host_resolver.py", embedded::pip_host_resolver());
  }
  return folder_->path();
}

Json HostPip::ask(Json question) {
  question["granted"] = context_.grants.has("network");
  question["offline"] = context_.offline;
  question["scratch"] = folder();
  question["cache"] = context_.store.client_cache("pip");
  question["spare"] = Json::array();
  {
    const std::scoped_lock lock(mutex_);
    const bool granted = context_.grants.has("network");
    const bool lists_releases = question["task"] == "releases";
    // There, the name of a private package may be a stranger's.
    if (lists_releases && instead_of_users_index_ && !uses_users_index_)
      question["spare"].push_back(describe(*instead_of_users_index_));
    for (const Option& option : sources_) {
      if (is_local_link(option) ? lists_releases : granted) question["spare"].push_back(describe(option));
    }
    if (granted) question["urls"] = urls_;
  }
  const Reply reply = run_with_pip(folder(), json_text(question));
  if (reply.status != 0) {
    throw Error(Fault::machine, "the host's pip failed:\n" + last_lines(reply.err + reply.out, 6),
                "Check that `python3 -m pip download six` works.");
  }
  Json answer = parse_json(last_lines(reply.out, 1), "the answer of pip");
  if (!answer.contains("fault")) return answer;
  const std::string kind = answer["fault"];
  const std::string message = answer["message"];
  if (kind == "grant") context_.grants.require("network", message);
  const Fault fault = kind == "input" ? Fault::input : kind == "environment" ? Fault::environment : Fault::machine;
  throw Error(fault, message, answer["remedy"]);
}

void HostPip::fetch(const Packages& packages) {
  Packages missing;
  collect_missing(packages, context_.store, missing);
  if (missing.empty()) return;
  for (const Package& package : missing) {
    const std::string origin = package.details.is_object() ? package.details.value("origin", "") : "";
    if (origin == "store") {
      throw Error(Fault::environment, fmt::format("{} is a local file that the store lacks", package.file),
                  "Run the manifest that it lies beside, or a bundle of that.");
    }
    if (context_.offline) {
      throw Error(Fault::machine, fmt::format("{} is not in the store", package.file), "Run once without --offline.");
    }
    if (origin == "url" || origin == "extra") context_.grants.require("network", "downloading " + package.file);
  }
  const Json paths = ask({{"task", "fetch"}, {"packages", missing}}).at("paths");
  for (const Package& package : missing) {
    if (context_.store.add_file(paths.at(package.sha256).get<std::string>()) != package.sha256) {
      throw Error(Fault::machine, fmt::format("{} does not have the hash that its pin gives", package.file));
    }
  }
}

}  // namespace reprobox::images::pip
