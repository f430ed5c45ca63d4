// A capture before it is written: the manifest, the files that go beside it, and what to tell the user.
#pragma once

#include <map>
#include <string>

#include "runner/formats/yaml/emit.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::capture {

struct Copy {
  std::string content;
  bool executable = false;
};

struct Draft {
  Json document = Json::object();  // in the manifest's syntax, without the copies
  yaml::Comments comments;
  std::map<std::string, Copy> copies;  // by their paths in the sandbox, as are the entries of `files`
  Strings setup;
  Strings unset_variables;  // set on this machine, and carried by name only
  std::string out;          // what the command printed, without secrets
  std::string err;

  Strings replaced;  // a sentence each, as are the rest
  Strings unchecked;
  Strings withheld;
  Strings not_carried;
};

}  // namespace reprobox::capture
