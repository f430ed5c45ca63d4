// A Redactor's work on files. They are read piece by piece, so memory does not grow with a file.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "runner/secrets/redactor.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox {

// What stands in for a private file. It is a comment in most files of settings, so that reading it does not fail.
constexpr std::string_view private_file_text = "# <redacted>\n";

using ByteSink = std::function<void(std::string_view)>;

struct FileContent {
  std::string path;  // as the script sees it
  // Hands all of the content to the sink, in pieces of any size. It may be called more than once.
  std::function<void(const ByteSink&)> read;

  static FileContent on_disk(std::string path, const fs::path& file);
  // The text must outlive the result.
  static FileContent in_memory(std::string path, std::string_view text);
};

struct FileLearning {
  bool is_named_private = false;  // by a variable such as KUBECONFIG, or by a link with a private name
  bool finds_homes = false;       // takes every /home/NAME in it for a home to hide
};

enum class FileKind {
  ordinary,
  confidential,  // a private file, which must be left out whole
  compressed,    // its secrets, if it has any, cannot be seen
};

// Teaches the redactor the file's secrets.
FileKind learn_file(Redactor& redactor, const FileContent& file, const FileLearning& options = {});

// Whether redact_file would change anything.
bool needs_redaction(const Redactor& redactor, const FileContent& file);

// Writes the file without its secrets. A binary file keeps its length and offsets, and UTF-16 stays UTF-16.
void redact_file(Redactor& redactor, const FileContent& file, const ByteSink& write);

}  // namespace reprobox
