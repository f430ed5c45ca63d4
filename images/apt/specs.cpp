#include "images/apt/specs.hpp"

#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {
namespace {

bool is_made_of(std::string_view text, std::string_view signs) {
  const auto is_alphanumeric = [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; };
  return !text.empty() && text.size() <= 200 && is_alphanumeric(text[0]) && !text.ends_with('-') &&
         std::ranges::all_of(text,
                             [&](char letter) { return is_alphanumeric(letter) || signs.find(letter) != signs.npos; });
}

}  // namespace

std::string AptSpec::text() const {
  if (!blob.empty()) return StoredFile{blob, file}.text();
  return name + (arch.empty() ? "" : ':' + arch) + (version.empty() ? "" : '=' + version);
}

AptSpec read_apt_spec(std::string_view text) {
  const std::string whole = trim(text);
  if (const std::optional<StoredFile> deb = read_stored_file(whole); deb && whole.ends_with(".deb")) {
    const std::string stem = fs::path(deb->name).stem();
    return {.name = to_lower(stem.substr(0, stem.find('_'))), .blob = deb->sha256, .file = deb->name};
  }
  const std::size_t equals = whole.find('=');
  const std::string target = to_lower(trim(whole.substr(0, equals)));
  const std::size_t colon = target.find(':');
  AptSpec spec{.name = target.substr(0, colon), .arch = colon == std::string::npos ? "" : target.substr(colon + 1)};
  if (equals != std::string::npos) spec.version = trim(whole.substr(equals + (contains(whole, "==") ? 2 : 1)));
  if (is_made_of(spec.name, "+-.") && (colon == std::string::npos || is_made_of(spec.arch, "")) &&
      (equals == std::string::npos || is_made_of(spec.version, "+-.~:*"))) {
    return spec;
  }
  throw Error(Fault::input, fmt::format("'{}' is not an apt package", printable_line(whole, 80)),
              "Write NAME or NAME=VERSION, one package an item. apt has no version ranges.");
}

}  // namespace reprobox::images
