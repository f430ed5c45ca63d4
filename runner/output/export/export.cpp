#include <algorithm>

#include "runner/output/export/steps.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::docker {
namespace {

// The JSON form of an instruction, in which Docker expands nothing.
std::string exec_form(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words)
    quoted.push_back(Json(word).dump(-1, ' ', true, Json::error_handler_t::replace));
  return "[" + join(quoted, ", ") + "]";
}

std::string as_comment(const Strings& lines, std::string_view lead) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("{}{}\n", lead, printable_line(line, 400));
  return text;
}

std::string preview_of(const Json& script) {
  constexpr std::size_t most_lines = 20;
  if (!script.is_string()) return "";
  Strings lines = split(script.get<std::string>(), "\n");
  if (lines.size() > most_lines) {
    lines.resize(most_lines);
    lines.emplace_back("...");
  }
  return as_comment(lines, "#   | ");
}

// Adds a script's text to the folder, and returns what runs it.
Strings command_for(const Json& script, const std::string& name, Export& out) {
  if (script.is_array()) return script;
  const std::string text = script;
  out.files[fmt::format("{}/reprobox/{}", image_files_folder, name)] = {.text = text, .mode = 0755};
  const std::string path = fmt::format("{}/{}", inside_folder, name);
  return text.starts_with("#!") ? Strings{path} : Strings{"/bin/sh", "-e", path};
}

bool fits_env_instruction(const std::string& name, const std::string& value) {
  constexpr std::size_t longest_value = 30'000;  // Docker reads lines of up to 64 KiB
  return is_plain_path(name) && printable_line(value) == value && value.size() <= longest_value;
}

// What ENV cannot say, an unset variable or a line break, goes to `env` in the command.
std::string variable_steps(const Environment& environment, Strings& command) {
  std::map<std::string, Json> variables = entries_of(environment, DeltaKind::env);
  variables.try_emplace("HOSTNAME", nullptr);  // Docker sets it
  std::string text;
  Strings assignments;
  command.emplace_back("/usr/bin/env");
  for (const auto& [name, value] : variables) {
    if (value.is_null()) {
      command.insert(command.end(), {"-u", name});
    } else if (fits_env_instruction(name, value)) {
      const std::string escaped =
          replace_all(replace_all(replace_all(value_text(value), "\\", "\\\\"), "\"", "\\\""), "$", "\\$");
      text += fmt::format("ENV {}=\"{}\"\n", name, escaped);
    } else {
      assignments.push_back(name + "=" + value_text(value));
    }
  }
  if (!assignments.empty()) command.emplace_back("--");
  command.insert(command.end(), assignments.begin(), assignments.end());
  return text;
}

std::string dockerfile_body(const Subject& subject, images::Builder& builder, Export& out) {
  const Environment& environment = subject.side.environment;
  const bool has_setup = environment.contains("setup");
  const Strings setup = has_setup ? command_for(environment.at("setup"), "setup", out) : Strings();
  const Strings script = command_for(environment.at("script"), "script", out);
  std::string text = package_steps(subject, builder, out);
  // As in the sandbox, what the image sets comes before the defaults.
  text += "\nENV HOME=${HOME:-/root} LANG=${LANG:-C.UTF-8}\nWORKDIR /work\n" + file_steps(environment, out);
  text += workdir_steps(environment);
  for (const Strings& command : {setup, script}) {
    if (command.size() == 1 && command[0].starts_with(inside_folder) && is_plain_path(command[0]))
      text += fmt::format("RUN chmod 755 {}\n", command[0]);
  }
  if (has_setup)
    text += fmt::format("\n# The setup:\n{}RUN {}\n", preview_of(environment.at("setup")), exec_form(setup));
  if (const Json uid = setting_of(subject.side, "system:uid"); uid != 0)
    text += fmt::format("RUN chown -R {0}:{0} {1}\n", value_text(uid),
                        environment.contains("system:workdir") ? "." : "/work");
  Strings command = plan_run(subject, out);
  const std::string variables = variable_steps(environment, command);
  if (!variables.empty()) text += "\n# Variables come last, so that only the script sees them.\n" + variables;
  command.insert(command.end(), script.begin(), script.end());
  return fmt::format("{}\n# The script:\n{}CMD {}\n", text, preview_of(environment.at("script")), exec_form(command));
}

}  // namespace

Export export_side(const Subject& subject, images::Builder& builder) {
  Export out{.build_command = fmt::format("docker build -t {} .", subject.image_name)};
  const std::string body = dockerfile_body(subject, builder, out);
  out.files["Dockerfile"] = {fmt::format("{}\n#   {}\n#   {}\n#\n# Where Docker differs from the sandbox:\n{}\n{}",
                                         dockerfile_heading, out.build_command, out.run_command,
                                         as_comment(out.gaps, "# - "), body)};
  const auto with_engine = [](const std::string& command) {
    return "\"${ENGINE:-docker}\"" + command.substr(command.find(' '));
  };
  out.files["run.sh"] = {
      .text = fmt::format("#!/bin/sh\n# Builds the image and runs the script in it. ENGINE=podman works too. Arguments "
                          "go to the build.\n"
                          "set -e\ncd \"$(dirname \"$0\")\"\n{}\nexec {}\n",
                          with_engine(fmt::format("docker build \"$@\" -t {} .", subject.image_name)),
                          with_engine(out.run_command)),
      .mode = 0755};
  return out;
}

std::string image_name_for(const std::string& name) {
  std::string plain = to_lower(name.substr(0, 60));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  const std::string words = join(split(plain, "-"), "-");
  return words.empty() ? "reprobox-case" : "reprobox-" + words;
}

}  // namespace reprobox::docker
