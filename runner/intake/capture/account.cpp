#include "runner/intake/capture/account.hpp"

#include <fmt/core.h>

#include "runner/model/manifest.hpp"

namespace reprobox::capture {

Strings copied_paths(const Draft& draft) {
  Strings paths;
  for (const auto& [path, copy] : draft.copies) paths.push_back(path);
  return paths;
}

Strings things_taken(const Draft& draft) {
  const Json& document = draft.document;
  const auto section = [&](const char* key) { return document.value(key, Json::object()).get<Json::object_t>(); };
  Strings lines{fmt::format("{} on {}", value_text(document.at("os")), value_text(document.at("arch")))};
  const auto add = [&](std::string_view noun, const Strings& names, std::size_t most) {
    if (!names.empty())
      lines.push_back(fmt::format("{}: {}", counted(names.size(), noun), listed_briefly(names, most + 1)));
  };
  for (const auto& [manager, specs] : section("packages")) {
    Strings names;
    for (const std::string& spec : specs.get<Strings>()) {
      if (!spec.starts_with('-')) names.push_back(spec.substr(0, spec.find('=')));
    }
    add(manager + " package", names, 6);
  }
  std::uint64_t bytes = 0;
  for (const auto& [path, copy] : draft.copies) bytes += copy.content.size();
  add("file", copied_paths(draft), 12);
  if (!draft.copies.empty()) lines.back() += fmt::format(" ({})", format_size(bytes));
  Strings variables;
  for (const auto& [name, value] : section("env")) variables.push_back(name);
  add("variable", variables, 12);
  Strings settings;
  for (const char* key : {"limits", "system", "syscalls"}) {
    for (const auto& [name, value] : section(key)) settings.push_back(name + " " + value_text(value));
  }
  if (document.at("cpu") != "native") settings.push_back("cpu " + value_text(document.at("cpu")));
  add("setting", settings, 12);
  return lines;
}

}  // namespace reprobox::capture
