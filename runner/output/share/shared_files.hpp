// The files of a record that is being shared: those of its manifest, and those in a project folder that pip builds.
#pragma once

#include <map>
#include <set>
#include <string>

#include "images/store/blob_batch.hpp"
#include "runner/model/manifest.hpp"
#include "runner/secrets/file_redaction.hpp"

namespace reprobox {

// First learn() each side, then rewrite() each entry, then commit().
class SharedFiles {
 public:
  SharedFiles(images::Store& store, Redactor& redactor, bool finds_homes)
      : store_(store), batch_(store), redactor_(redactor), finds_homes_(finds_homes) {}

  void learn(const Side& side);

  // Whether `entry`, a value of an Environment, is a private file.
  bool is_private(const std::string& path, const Json& entry);
  // The entry with its content replaced, if that held a secret. A link's target is left to the caller.
  Json rewrite(const std::string& path, const Json& entry);
  // The new hash of each project folder that held a secret, by its old one.
  std::map<std::string, std::string> rewrite_project_folders();

  // Puts the rewritten contents into the store.
  void commit() { batch_.commit(); }

  Strings left_out() const { return {left_out_.begin(), left_out_.end()}; }
  Strings not_searched() const { return {not_searched_.begin(), not_searched_.end()}; }

 private:
  struct ProjectFolder {
    TemporaryFolder unpacked;
    std::map<fs::path, bool> is_private;  // for each of its files
  };

  std::optional<FileContent> content_of(const std::string& path, const Json& entry);
  void learn_package(const std::string& spec);
  void write_redacted(const FileContent& content, const fs::path& file);

  images::Store& store_;
  images::BlobBatch batch_;
  Redactor& redactor_;
  bool finds_homes_;
  std::map<std::string, fs::path> blobs_;                    // by hash; the store reads all of a blob to give its path
  std::set<std::string> named_private_;                      // paths that a secret variable or a private link leads to
  std::map<std::pair<std::string, Json>, bool> is_private_;  // by path and entry
  std::set<std::string> private_hashes_;                     // a copy under another name is private too
  std::map<std::pair<std::string, Json>, Json> rewritten_;
  std::map<std::string, ProjectFolder> projects_;  // by hash
  std::set<std::string> left_out_;
  std::set<std::string> not_searched_;
};

}  // namespace reprobox
