#include "images/pip/host_pip.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "images/store/blob_batch.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox::images::pip {
namespace {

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
  bare.subdirectory.clear();
  if (bare.name.empty()) bare.name = "unnamed";
  Json line{{"text", text_of(bare)},
            {"name", normal_name(requirement.name)},
            {"hashes", requirement.hashes},
            {"subdirectory", requirement.subdirectory}};
  if (is_web_address(requirement.location)) {
    line["url"] = requirement.location;
  } else if (!requirement.location.empty()) {
    line["file"] = stored_file(requirement.location);
  }
  return line;
}

Json HostPip::describe(const Option& option) const {
  if (option.name == "--requirement" || option.name.ends_with("-constraint")) {
    throw Error(Fault::input, fmt::format("the pip line `{}` names a file that is not here", text_of(option)));
  }
  Json entry{{"name", option.name}, {"value", option.value}};
  if (option.name == "--find-links" && !is_web_address(option.value)) entry["file"] = stored_file(option.value);
  return entry;
}

Json HostPip::describe(const Strings& specs) const {
  Json parts{{"requirements", Json::array()},
             {"constraints", Json::array()},
             {"build_constraints", Json::array()},
             {"options", Json::array()}};
  for (const std::string& spec : specs) {
    if (!is_option_line(spec)) {
      parts["requirements"].push_back(describe(parse_requirement(spec)));
      continue;
    }
    for (const Option& option : parse_options(spec)) {
      if (holds_a_constraint(option.name)) {
        parts[option.name == constraint_option ? "constraints" : "build_constraints"].push_back(
            describe(parse_requirement(option.value)));
      } else {
        parts["options"].push_back(describe(option));
      }
    }
  }
  return parts;
}

Json HostPip::resolution_question(const Strings& specs, const Json& python, const std::string& as_of) const {
  Json question = describe(specs);
  question.update({{"task", "resolve"},
                   {"python", python},
                   {"as_of", as_of},
                   {"built", Json::object()},
                   {"wishes", Json::array()},
                   {"preferred", Json::array()},
                   {"tools_of", ""}});
  return question;
}

fs::path HostPip::folder() {
  const std::scoped_lock lock(mutex_);
  if (!folder_) write_host_scripts(folder_.emplace(context_.store.scratch()).path());
  return folder_->path();
}

Json HostPip::exchange(const Json& question) {
  auto process = std::make_unique<HostProcess>(folder());
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    process = std::move(idle_.back());
    idle_.pop_back();
  }
  Json answer = process->ask(question);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(process));
  return answer;
}

Json HostPip::with_sources(Json question) {
  question["granted"] = context_.grants.has("network");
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
  return question;
}

Json HostPip::ask_or_recall(const Json& question, Seconds max_age) {
  const Json key{{"pip", with_sources(question)}};
  if (auto known = context_.store.recall(key, context_.offline ? std::nullopt : std::optional(max_age))) return *known;
  const Json answer = ask(question);
  if (answer.at("warnings").empty()) context_.store.remember(key, answer);
  return answer;
}

Json HostPip::ask(Json question) {
  const progress::Step step(question["task"] == "fetch" ? "Downloading pip packages" : "Resolving pip packages");
  question["offline"] = context_.offline;
  question["scratch"] = folder();
  question["cache"] = context_.store.client_cache("pip");
  Json answer = exchange(with_sources(std::move(question)));
  for (const Json& warning : answer.value("warnings", Json::array())) progress::warn(warning.get<std::string>());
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
  keep_downloads(ask({{"task", "fetch"}, {"packages", missing}}).at("paths"));
}

void HostPip::keep_downloads(const Json& paths) {
  BlobBatch batch(context_.store);
  for (const auto& [hash, path] : paths.items()) {
    if (!context_.store.has_blob(hash) && batch.add_file(path.get<std::string>()) != hash) {
      throw Error(Fault::machine, fmt::format("a file that pip downloaded no longer has the hash {}", hash));
    }
  }
  batch.commit();
}

}  // namespace reprobox::images::pip
