#include <algorithm>

#include "runner/output/export/steps.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::docker {
namespace {

constexpr std::size_t most_inline_commands = 20;

bool is_made_by_docker(const std::string& target) {
  return target == "/etc/hosts" || target == "/etc/hostname" || target == "/etc/resolv.conf" ||
         is_beneath(target, "/dev") || is_beneath(target, "/proc") || is_beneath(target, "/sys");
}

ExportedFile content_of(const std::string& target, const Json& file) {
  if (file.contains("from"))
    throw Error(Fault::input, fmt::format("the content of {} was not read", target), "Add --allow host.");
  return {file.value("text", ""), file.value("sha256", "")};
}

// Plain files of /work lie beside the Dockerfile under their own names, unless a link or a file is in their way.
bool is_copied_with_work(const std::string& target, const Environment& environment) {
  if (!is_beneath(target, work_folder) || target == work_folder || !is_plain_path(target)) return false;
  for (fs::path above = fs::path(target).parent_path(); above.has_relative_path(); above = above.parent_path()) {
    const auto found = environment.find(file_id(above.native()));
    if (found != environment.end() && !found->second.contains("folder")) return false;
  }
  return true;
}

// What makes `target` what the manifest says, in a shell.
Strings commands_for(const std::string& target, const Json& file, const Environment& environment, Export& out) {
  const std::string word = shell_word(target);
  const std::string mode = file.is_null() ? "" : file.value("mode", "");
  const std::string set_mode = fmt::format("chmod {} {}", mode, word);
  if (file.is_null()) return {"rm -rf " + word};
  if (file.contains("folder")) return {fmt::format("mkdir -p {} && {}", word, set_mode)};
  const std::string make_room =
      fmt::format("mkdir -p {} && rm -rf {}", shell_word(fs::path(target).parent_path().native()), word);
  if (file.contains("link"))
    return {fmt::format("{} && ln -s -- {} {}", make_room, shell_word(value_text(file["link"])), word)};
  if (is_copied_with_work(target, environment)) {
    out.files[std::string(image_files_folder) + target] = content_of(target, file);
    // The mode is set here, since a zip file or a checkout would lose it.
    return mode == "644" ? Strings() : Strings{set_mode};
  }
  const std::string name = fs::path(target).filename();
  const std::string source = fmt::format("{}-{}", out.files.size(), is_plain_path(name) ? name : "file");
  out.files[fmt::format("{}/reprobox/{}", image_files_folder, source)] = content_of(target, file);
  return {fmt::format("{} && cp {}/{} {} && {}", make_room, inside_folder, source, word, set_mode)};
}

bool has_files_in(const Export& out, const std::string& folder) {
  const auto next = out.files.lower_bound(folder);
  return next != out.files.end() && next->first.starts_with(folder);
}

}  // namespace

bool is_plain_path(std::string_view path) {
  return !path.empty() && path.size() <= 200 && !path.starts_with('-') &&
         std::ranges::all_of(path, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '/' || letter == '.' || letter == '_' || letter == '-' ||
                  letter == '+';
         });
}

std::string file_steps(const Environment& environment, Export& out) {
  Strings commands;
  for (const auto& [target, file] : entries_of(environment, DeltaKind::file)) {
    if (is_made_by_docker(target)) {
      out.gaps.push_back(
          printable_line(fmt::format("Docker supplies its own {}, so the manifest's entry is left out.", target)));
    } else {
      std::ranges::move(commands_for(target, file, environment, out), std::back_inserter(commands));
    }
  }
  // To Docker, a line break ends the instruction and << starts a here-document.
  const bool fits_inline =
      commands.size() <= most_inline_commands && std::ranges::all_of(commands, [](const std::string& command) {
        return printable_line(command) == command && !contains(command, "<<");
      });
  if (!fits_inline)
    out.files[fmt::format("{}/reprobox/place-files", image_files_folder)] = {join(commands, "\n") + "\n"};
  std::string text;
  if (has_files_in(out, fmt::format("{}/work/", image_files_folder)))
    text += fmt::format("COPY {}/work/ /work/\n", image_files_folder);
  if (has_files_in(out, fmt::format("{}/reprobox/", image_files_folder)))
    text += fmt::format("COPY {}/reprobox/ {}/\n", image_files_folder, inside_folder);
  if (commands.empty()) return text;
  return text +
         (fits_inline ? "RUN " + join(commands, " \\\n    && ")
                      : fmt::format("RUN sh -e {}/place-files", inside_folder)) +
         "\n";
}

}  // namespace reprobox::docker
