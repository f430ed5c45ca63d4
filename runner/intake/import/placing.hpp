// Puts files of this machine into a manifest.
#pragma once

#include "runner/secrets/redactor.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::pasted {

class Placer {
 public:
  // `manifest` is the file to be written. Notes are added to `notes`.
  Placer(const fs::path& manifest, Redactor& redactor, Strings& notes);

  // A file in the manifest's folder is named. A small text from elsewhere is copied in, so that it needs no grant.
  void place(const std::string& target, const fs::path& source);
  void write(const std::string& target, const std::string& text);

  // Does what COPY does with `pattern` in the folder `context`. Nothing outside that folder is read.
  void copy(const fs::path& context, const std::string& pattern, const std::string& target);

  // Places the files and folders of the current folder that the shell code names.
  void place_named_in(const std::string& script, const std::string& folder);

  // What a manifest calls the file or folder that was copied to `target`; empty if none was.
  std::string name_of_copy(const std::string& target);
  fs::path source_of_copy(const std::string& target) const;

  // The manifest's `files`.
  const Json& files() const { return files_; }

 private:
  std::string name_of(const fs::path& source);

  fs::path manifest_;
  Redactor& redactor_;
  Strings& notes_;
  Json files_ = Json::object();
  std::map<fs::path, fs::path> copies_;  // by target
};

}  // namespace reprobox::pasted
