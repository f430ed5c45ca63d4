#include "runner/intake/source/this_shell.hpp"

#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include <cstdio>
#include <memory>

#include "images/manager/manager.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {
namespace {

std::string standard_path() { return images::default_variables().at("PATH"); }

bool is_runnable(const fs::path& file) { return ::access(file.c_str(), X_OK) == 0 && !fs::is_directory(file); }

bool is_python_environment(const fs::path& bin) {
  return ::access((bin / "../pyvenv.cfg").c_str(), F_OK) == 0 || ::access((bin / "../conda-meta").c_str(), F_OK) == 0;
}

bool is_interpreter(const std::string& name) {
  return RE2::FullMatch(name, R"((python|pypy|node|ruby|perl|php|java|julia|R|Rscript)[\d.]*)");
}

// Not getpwuid, which a static program can only serve by loading the host's plug-ins.
std::string home_of_this_user() {
  const std::unique_ptr<FILE, int (*)(FILE*)> accounts(std::fopen("/etc/passwd", "re"), std::fclose);
  while (const passwd* account = accounts ? ::fgetpwent(accounts.get()) : nullptr) {
    if (account->pw_uid == ::getuid()) return account->pw_dir;
  }
  return "/";
}

// Also pins an interpreter in `command` to the one that the shell would run.
std::string clean_path(const Strings& user_path, Strings& command) {
  Strings clean;
  std::ranges::copy_if(user_path, std::back_inserter(clean), is_python_environment);
  std::ranges::copy(split(standard_path(), ":"), std::back_inserter(clean));
  const bool has_folder = contains(command[0], "/");
  const auto folder =
      std::ranges::find_if(user_path, [&](const fs::path& candidate) { return is_runnable(candidate / command[0]); });
  if (has_folder ? !is_runnable(command[0]) : folder == user_path.end()) {
    throw Error(Fault::input, fmt::format("there is no program `{}`", command[0]),
                "Aliases, pipes and NAME=VALUE need a shell: reprobox bisect -- sh -c '...'");
  }
  if (has_folder) return join(clean, ":");
  if (is_interpreter(command[0])) {
    command[0] = fs::path(*folder) / command[0];
  } else if (std::ranges::count(clean, *folder) == 0) {
    clean.push_back(*folder);
  }
  return join(clean, ":");
}

}  // namespace

Manifest manifest_of_shell(Strings command, const Variables& shell) {
  Side own{.request = {"host", sandbox::host_arch()},
           .environment = {{"env:PATH", nullptr}, {"env:HOME", nullptr}, {"env:LANG", nullptr}}};
  for (const auto& [name, value] : shell) own.environment[variable_id(name)] = value;
  own.environment.erase("env:_");  // the path of reprobox itself

  Side clean{.request = own.request};
  const std::string path = shell.contains("PATH") ? shell.at("PATH") : standard_path();
  clean.environment["env:PATH"] = clean_path(split(path, ":"), command);
  clean.environment["env:LANG"] = "C.UTF-8";
  clean.environment["env:HOME"] = shell.contains("HOME") ? shell.at("HOME") : home_of_this_user();
  for (const std::string name : {"PWD", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (shell.contains(name)) clean.environment[variable_id(name)] = shell.at(name);
  }
  own.environment["script"] = clean.environment["script"] = command;
  return {.name = fs::path(command[0]).filename(), .own = own, .baseline = clean, .folder = fs::current_path()};
}

Variables variables_of_this_process() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos && equals > 0)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

}  // namespace reprobox
