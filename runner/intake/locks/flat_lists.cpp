// pylock.toml (PEP 751) and Pipfile.lock, where each package carries its own marker.
#include "images/pip/line.hpp"
#include "runner/formats/toml/toml.hpp"
#include "runner/intake/locks/formats.hpp"
#include "runner/intake/locks/markers.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::locks {

LockFile read_pylock(const std::string& name, const std::string& text) {
  const Json document = parse_toml(text, name);
  if (!document.at("lock-version").get<std::string>().starts_with("1.")) {
    throw Error(Fault::input, "only version 1 of this format is known");
  }
  LockFile lock{.requires_python = text_at(document, "requires-python")};
  for (const Json& entry : member(document, "packages")) {
    Package package = named_package(entry);
    if (const Json& vcs = member(entry, "vcs"); !vcs.is_null()) {
      set_git(package, vcs.value("url", "file://" + text_at(vcs, "path")), text_at(vcs, "commit-id"),
              text_at(vcs, "subdirectory"));
    } else if (const Json& folder = member(entry, "directory"); !folder.is_null()) {
      set_path(package, text_at(folder, "path"), folder.value("editable", false));
    } else if (const Json& archive = member(entry, "archive"); archive.contains("url")) {
      set_url(package, text_at(archive, "url"), text_at(archive, "subdirectory"));
    } else if (!archive.is_null()) {
      set_path(package, archive.at("path"), false);
    }
    add_if_for_linux(lock, std::move(package), text_at(entry, "marker"));
  }
  return lock;
}

LockFile read_pipenv(const std::string& name, const std::string& text) {
  const Json document = parse_json(text, name);
  const Json& python = member(document.at("_meta"), "requires");
  LockFile lock{.python =
                    text_at(python, python.contains("python_full_version") ? "python_full_version" : "python_version")};
  if (!contains(lock.python, ".")) lock.python.clear();
  for (const auto& group : document.items()) {
    if (group.key() == "_meta") continue;
    for (const auto& item : group.value().items()) {
      const Json& entry = item.value();
      Package package{.name = images::pip::normal_name(item.key()),
                      .version = replace_all(text_at(entry, "version"), "=", ""),
                      .optional = !is_usual_group(group.key())};
      const std::string file = text_at(entry, entry.contains("file") ? "file" : "path");
      if (entry.contains("git")) {
        set_git(package, text_at(entry, "git"), text_at(entry, "ref"), text_at(entry, "subdirectory"));
      } else if (contains(file, "://")) {
        set_url(package, file, text_at(entry, "subdirectory"));
      } else if (!file.empty()) {
        set_path(package, file, entry.value("editable", false));
      }
      add_if_for_linux(lock, std::move(package), text_at(entry, "markers"));
    }
  }
  return lock;
}

}  // namespace reprobox::locks
