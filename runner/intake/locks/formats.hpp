// One reader for each format. A value of the wrong type throws Json::exception.
#pragma once

#include "runner/intake/locks/lock_file.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::locks {

LockFile read_uv(const std::string& name, const std::string& text);
LockFile read_poetry(const std::string& name, const std::string& text);
LockFile read_pdm(const std::string& name, const std::string& text);
LockFile read_pipenv(const std::string& name, const std::string& text);
LockFile read_pylock(const std::string& name, const std::string& text);
LockFile read_conda_lock(const std::string& name, const std::string& text);
LockFile read_pixi(const std::string& name, const std::string& text);

// Null if it is missing, which loops take for an empty list.
const Json& member(const Json& object, const std::string& key);
// Empty if it is missing.
std::string text_at(const Json& object, const std::string& key);

Package named_package(const Json& entry);
void set_path(Package& package, const std::string& path, bool editable);
void set_url(Package& package, const std::string& url, const std::string& subdirectory = {});
void set_git(Package& package, const std::string& url, const std::string& commit, const std::string& subdirectory);
// From uv's and pixi's URL?rev=v1&subdirectory=lib#COMMIT.
void set_locked_git(Package& package, const std::string& url);

// Adds the package unless its marker rules out Linux.
void add_if_for_linux(LockFile& lock, Package package, const std::string& marker);

}  // namespace reprobox::locks
