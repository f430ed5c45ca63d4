#include "runner/intake/capture/variables.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "runner/intake/capture/host_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

bool matches_any(const std::string& name, std::string_view patterns) {
  return std::ranges::any_of(
      split(patterns), [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
}

// The shell sets these anew for every command.
bool is_shell_state(const std::string& name) { return matches_any(name, "_ PWD OLDPWD SHLVL REPROBOX_*"); }

// They name sockets, terminals, hosts and folders that no other machine has.
bool describes_the_session(const std::string& name) {
  return matches_any(
      name,
      "SSH_* GPG_* DBUS_* XDG_SESSION_* XDG_RUNTIME_DIR XDG_SEAT* XDG_VTNR XDG_MENU_PREFIX XAUTHORITY DISPLAY "
      "WAYLAND_DISPLAY WINDOWID SESSION_MANAGER DESKTOP_SESSION GDMSESSION GNOME_* KDE_* KONSOLE_* VTE_* "
      "VSCODE_* TERM_* TMUX* STY SUDO_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID MOTD_SHOWN MAIL "
      "HOSTNAME PS[1-4] PROMPT_COMMAND HIST* LS_COLORS LESSOPEN LESSCLOSE BASH_FUNC_* *_PROXY *_proxy "
      "VIRTUAL_ENV* PYENV_* CONDA_* _CONDA_* _CE_* MAMBA_* PIP_* UV_* KRB5CCNAME");
}

bool is_standard_folder(const std::string& folder) {
  return matches_any(folder, "/opt/conda/bin /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin /sbin /bin");
}

// Empty where the sandbox's own PATH finds the same programs.
std::string search_path(const Observation& seen, const Inventory& inventory, const Relocation& move) {
  Strings folders;
  if (inventory.pythons.in_conda()) folders.emplace_back("/opt/conda/bin");
  for (const std::string& folder : split(replace_all(":" + seen.invocation.variable("PATH") + ":", "::", ":.:"), ":")) {
    const fs::path absolute = (seen.invocation.folder / folder / "").lexically_normal().parent_path();
    const bool gave_a_program = std::ranges::any_of(seen.activity.programs, [&](const fs::path& program) {
      return program.parent_path() == absolute && !is_within(program.native(), inventory.pythons.pyenv);
    });
    if (gave_a_program || is_standard_folder(move(folder))) add_once(folders, move(folder));
  }
  if (std::ranges::all_of(folders, is_standard_folder)) return {};
  // pip's commands are there, wherever they were here.
  add_once(folders, inventory.pythons.bin_inside());
  return join(folders, ":");
}

bool names_existing_paths(const std::string& value) {
  const Strings items = split(value, ":");
  return !items.empty() && std::ranges::all_of(items, [](const std::string& item) {
    return item.starts_with('/') && !real_path(item).empty();
  });
}

bool is_unknown_variable(const std::string& name, const std::string& value, const Redactor& redactor) {
  return !is_shell_state(name) && !describes_the_session(name) && !redactor.keeps(name) &&
         !is_secret_variable(name, value) && !is_harmless_variable(name, value) && !names_existing_paths(value);
}

std::string why_unset(VariableTest::Obstacle obstacle) {
  switch (obstacle) {
    case VariableTest::Obstacle::none:
      return "the command ends the same without them";
    case VariableTest::Obstacle::unconfined:
      return "this host cannot confine a run that would show whether they matter";
    case VariableTest::Obstacle::varies:
      return "the command does not end the same way twice, so no run can show whether they matter";
    case VariableTest::Obstacle::too_many_runs:
      break;
  }
  return "it took too many runs to show which of them matter";
}

}  // namespace

Strings unknown_variables(const Invocation& invocation, const Redactor& redactor) {
  Strings names;
  for (const auto& [name, value] : invocation.variables) {
    if (is_unknown_variable(name, value, redactor)) names.push_back(name);
  }
  return names;
}

void take_variables(const Observation& seen, const Inventory& inventory, const Relocation& move, Redactor& redactor,
                    Draft& draft) {
  const Variables defaults{{"HOME", "/root"}, {"LANG", "C.UTF-8"}};
  Json variables = Json::object();
  Strings left_out;
  std::set<std::string> carried;
  for (const auto& [name, value] : seen.invocation.variables) {
    if (is_shell_state(name) || name == "PATH") continue;
    const bool is_of_session = describes_the_session(name) && !redactor.keeps(name);
    if (is_of_session || (is_unknown_variable(name, value, redactor) && !seen.variable_test.needed.contains(name))) {
      (is_of_session ? left_out : draft.unset_variables).push_back(name);
      continue;
    }
    carried.insert(value);
    if ((name == "USER" || name == "LOGNAME") && value != "root" && !value.empty()) {
      variables[name] = "user";
    } else if (!defaults.contains(name) || defaults.at(name) != move(value)) {
      variables[name] = move(value);
    }
  }
  for (const auto& [name, value] : seen.invocation.variables) {
    if (carried.contains(value)) {
      redactor.learn_variable(name, value);
    } else {
      redactor.learn_withheld_variable(name, value);
    }
  }
  for (const char* name : {"HOME", "LANG", "PATH"}) {
    if (!seen.invocation.variables.contains(name)) variables[name] = nullptr;
  }
  if (const std::string path = search_path(seen, inventory, move); !path.empty() && !variables.contains("PATH"))
    variables["PATH"] = path;
  if (!variables.empty()) draft.document["env"] = variables;
  if (!draft.unset_variables.empty()) {
    draft.withheld.push_back(fmt::format("the values of {}, as {}; --keep-secret NAME carries one",
                                         listed_briefly(draft.unset_variables, 13),
                                         why_unset(seen.variable_test.obstacle)));
  }
  if (!left_out.empty())
    draft.withheld.push_back("variables that only describe this session: " + listed_briefly(left_out, 13));
}

}  // namespace reprobox::capture
