// The one environment that a package list or an install log describes.
#pragma once

#include <map>
#include <string>

#include "sandbox/base/text.hpp"

namespace reprobox::pasted {

struct PackageList {
  std::map<std::string, Strings> specs;  // by manager; empty if the text lists no package
  std::string python;                    // "3.10.13", "3.10", or empty if the text does not show it
  Strings left_out;                      // "freeze.txt:3: an editable install"
};

// `text` is plain_text(), and `name` serves for messages. A log gives what its last install left behind. Words that say
// which side worked are ignored, and no file is opened.
PackageList read_package_list(const std::string& name, const std::string& text);

}  // namespace reprobox::pasted
