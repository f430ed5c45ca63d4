// Puts questions to host_main.py, which works through the host's pip and so follows the user's pip configuration.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "images/manager/manager.hpp"
#include "images/pip/host_process.hpp"
#include "images/pip/line.hpp"

namespace reprobox::images::pip {

// Any thread may use it.
class HostPip {
 public:
  explicit HostPip(Context& context) : context_(context) {}

  // A lock names no host, so the URLs and indexes of the specs that were read say where its files come from.
  void learn_sources(const Strings& specs);

  // The "requirements", "constraints", "build_constraints" and "options" of a question.
  Json describe(const Strings& specs) const;
  // For a Python with these facts, and with nothing pinned or built yet.
  Json resolution_question(const Strings& specs, const Json& python, const std::string& as_of) const;
  // A store:SHA256/NAME in a question.
  Json stored_file(const std::string& location) const;

  // A fault in the answer is thrown. Files that it names last as long as this object.
  Json ask(Json question);
  // The same, unless the store has an answer from the same sources that is recent, or any under --offline.
  Json ask_or_recall(const Json& question, Seconds max_age);

  // Moves the files of an answer, which are given by their hashes, into the store.
  void keep_downloads(const Json& paths);

  // Gets what the store lacks of these packages and their build tools.
  void fetch(const Packages& packages);

 private:
  Json describe(const Requirement& requirement) const;
  Json describe(const Option& option) const;
  Json with_sources(Json question);
  Json exchange(const Json& question);
  fs::path folder();

  Context& context_;
  std::mutex mutex_;
  std::optional<TemporaryFolder> folder_;
  std::vector<std::unique_ptr<HostProcess>> idle_;
  std::vector<Option> sources_;
  Strings urls_;
  std::optional<Option> instead_of_users_index_;  // --no-index or --index-url
  bool uses_users_index_ = false;                 // some list of specs has neither
};

}  // namespace reprobox::images::pip
