#include "runner/intake/import/dockerfile.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "runner/intake/import/releases.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t most_instructions = 2000;

// Debian and Ubuntu are built from their archives. Any other image is used as it is.
std::string os_of_image(const std::string& image) {
  static const RE2 official(
      R"((?:docker\.io/)?(?:library/)?(debian|ubuntu):([a-z]+|\d\d\.\d\d|\d+)(?:\.\d+)?(?:-\d{8})?(?:-slim)?)");
  static const RE2 only_conda(
      "(continuumio/miniconda3|condaforge/(miniforge3|mambaforge)|mambaorg/micromamba)([:@].*)?");
  if (RE2::FullMatch(image, only_conda) || image == "scratch") return std::string(default_os);
  std::string name, tag;
  if (!RE2::FullMatch(image, official, &name, &tag)) return "docker://" + image;
  for (const Release& release : known_releases) {
    if (release.os.starts_with(name) && (release.codename == tag || release.number == tag))
      return std::string(release.os);
  }
  return "docker://" + image;
}

// The FROM instructions of the last stage and of those that it builds on.
std::set<const Instruction*> last_stages(const std::vector<Instruction>& instructions) {
  std::set<const Instruction*> stages;
  std::string wanted;
  for (auto instruction = instructions.rbegin(); instruction != instructions.rend(); ++instruction) {
    const Strings words = split(to_lower(instruction->text));
    if (instruction->keyword != "FROM" || words.empty()) continue;
    if (!stages.empty() && (words.size() != 3 || words[2] != wanted)) continue;
    stages.insert(&*instruction);
    wanted = words[0];
  }
  return stages;
}

// Keeps what Docker keeps from one instruction to the next.
class Stage {
 public:
  explicit Stage(Cursor& cursor) : cursor_(cursor) {}

  void read(const Instruction& instruction) {
    const std::string& keyword = instruction.keyword;
    if (keyword == "FROM") return read_from(instruction);
    if (keyword == "ENV" || keyword == "ARG") return read_variables(instruction);
    if (keyword == "RUN") return read_run(instruction);
    if (keyword == "COPY" || keyword == "ADD") return read_copy(instruction);
    if (keyword == "WORKDIR") {
      folder_ = path_in(folder_, join(words_of(instruction.text, variables_).words, " "));
      if (folder_.size() > 1 && folder_.ends_with('/')) folder_.pop_back();
    } else if (keyword == "CMD") {
      command_ = argv_of(instruction);
    } else if (keyword == "ENTRYPOINT") {
      entry_point_ = argv_of(instruction);
      takes_command_ = exec_form(instruction.text).has_value();
    } else if (keyword == "SHELL") {
      shell_ = exec_form(instruction.text).value_or(shell_);
    } else if (keyword == "USER") {
      read_user(join(words_of(instruction.text, variables_).words, " "));
    } else if (!RE2::FullMatch(keyword, "LABEL|MAINTAINER|EXPOSE|VOLUME|STOPSIGNAL|HEALTHCHECK|ONBUILD")) {
      cursor_.leave_out(form::dockerfile, "not an instruction");
    }
  }

  std::vector<Step> script() const {
    Strings argv = entry_point_;
    if (takes_command_) argv.insert(argv.end(), command_.begin(), command_.end());
    return {{Step::Kind::entry, join(computed_, ""), folder_}, {Step::Kind::script, code_of(argv), ""}};
  }

 private:
  static std::string code_of(const Strings& argv) {
    return argv.size() == 3 && argv[0] == "/bin/sh" && argv[1] == "-c" && !contains(argv[2], ";") ? argv[2]
                                                                                                  : shell_command(argv);
  }

  Strings argv_of(const Instruction& instruction) const {
    Strings argv = shell_;
    argv.push_back(instruction.text);
    return exec_form(instruction.text).value_or(argv);
  }

  void read_from(const Instruction& instruction) {
    if (std::exchange(has_base_, true)) return;
    const Words image = words_of(instruction.text, variables_);
    if (!image.is_exact || image.words.empty() || image.words[0].empty()) {
      throw Error(Fault::input, "FROM names no image, or uses an ARG that has no value", "Give the ARG a default.");
    }
    cursor_.found(form::dockerfile, {"os", "", os_of_image(image.words[0]), "", false});
    if (contains(image.words[0], "miniconda") || contains(image.words[0], "condaforge/")) {
      cursor_.found(form::dockerfile, {"conda", "python", "python", "", false});
    }
    const auto platform = instruction.flags.find("platform");
    if (std::string arch;
        platform != instruction.flags.end() && RE2::FullMatch(platform->second, "linux/(amd64|arm64).*", &arch)) {
      cursor_.found(form::dockerfile, {"arch", "", arch, "", false});
    }
  }

  void read_user(const std::string& user) {
    std::string uid = "0";
    if (user == "root" || RE2::FullMatch(user, R"((\d{1,9})(?::.*)?)", &uid)) {
      cursor_.found(form::dockerfile, {"system", "uid", uid, "", false});
    } else {
      cursor_.leave_out(form::dockerfile, "a user's name; set `system.uid` to its number");
    }
  }

  void read_variables(const Instruction& instruction) {
    static const RE2 pair(R"re(\s*([\w.-]+)=((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\S)*))re"), spaced(R"(([\w.-]+)\s+(.*))");
    const Variables before = variables_;
    std::string name, text;
    if (instruction.keyword == "ENV" && RE2::FullMatch(instruction.text, spaced, &name, &text)) {
      return set_variable(name, text.find_first_of("'\"") == std::string::npos ? '"' + text + '"' : text, before, true);
    }
    for (re2::StringPiece rest(instruction.text); RE2::Consume(&rest, pair, &name, &text);) {
      set_variable(name, text, before, instruction.keyword == "ENV");
    }
  }

  // A value that builds on one of the image's own, as PATH does, is left for the shell to work out.
  void set_variable(const std::string& name, const std::string& text, const Variables& before, bool lasts) {
    const Words value = words_of(text, before);
    const bool is_shells = RE2::FullMatch(name, R"([A-Za-z_]\w*)");
    const std::string line =
        fmt::format("export {}={}\n", name, value.is_exact ? shell_word(join(value.words, " ")) : text);
    if (is_shells) exports_.push_back(line);
    if (value.is_exact) variables_[name] = join(value.words, " ");
    if (!value.is_exact) variables_.erase(name);
    if (!lasts) return;
    if (value.is_exact && !describes_a_session(name)) {
      cursor_.found(form::dockerfile, {"env", name, variables_[name], "", false});
    } else if (is_shells) {
      computed_.push_back(line);
    }
  }

  void read_run(const Instruction& instruction) {
    static const RE2 only_document(R"(<<-?["']?\w+["']?)"), document_end(R"(<<-?["']?(\w+))");
    static const RE2 downloads(
        R"((?m)(^|[\s(|&;/])(curl|wget|git (clone|fetch|submodule)|npm|npx|yarn|pnpm|cargo|go (get|mod|install|build)|gem|bundle|mvn|gradlew?|)"
        R"(apk|dnf|yum|zypper|apt(-get)?|add-apt-repository|pip[\d.]*|pipx|pipenv|poetry|pdm|uv|conda|mamba|composer|cpanm?)\s|install\.packages)");
    std::string code = RE2::FullMatch(instruction.text, only_document) ? instruction.document : instruction.text;
    if (const std::optional<Strings> argv = exec_form(code)) code = shell_command(*argv);
    if (std::string end; code == instruction.text && RE2::PartialMatch(code, document_end, &end)) {
      code += "\n" + instruction.document + end;
    }
    const Strings rest = commands_left(code);
    if (rest.empty()) return;
    code = join(rest, " &&\n");
    if (shell_[0] != "/bin/sh") code = shell_command(shell_) + " " + shell_word(code);
    const Step::Kind kind = RE2::PartialMatch(join(rest, "\n"), downloads) ? Step::Kind::download : Step::Kind::setup;
    // A subshell that `set -e` waits for fails as a whole, even where an && list within it would not.
    cursor_.entry.steps.push_back(
        {kind,
         fmt::format("{}(mkdir -p {} && cd {} || exit\n{}\n)\n", join(std::exchange(exports_, {}), ""),
                     shell_word(folder_), shell_word(folder_), code),
         ""});
  }

  // What `setup` must do once the packages have been taken out.
  Strings commands_left(const std::string& code) {
    Strings rest;
    std::string folder = folder_;
    bool does_something = false;
    for (std::string command : commands_of(code)) {
      const Words words = words_of(command, variables_, true);
      const std::string program = words.words.empty() ? "" : words.words[0];
      if (words.is_exact && !contains(command, "\n") && read_install_command(cursor_, words.words, folder)) continue;
      if (program == "cd" && words.words.size() == 2) folder = path_in(folder, words.words[1]);
      does_something = does_something || (program != "cd" && program != "set") || !words.is_exact;
      // pip's packages go to the system, so a virtual environment must see them there.
      RE2::Replace(&command, R"(^(?:(\S*python[\d.]*) -m venv) )", "\\1 -m venv --system-site-packages --without-pip ");
      rest.push_back(command);
    }
    return does_something ? rest : Strings();
  }

  void read_copy(const Instruction& instruction) {
    Strings names = exec_form(instruction.text).value_or(words_of(instruction.text, variables_).words);
    if (instruction.flags.contains("from") || names.size() < 2 || contains(instruction.text, "://")) {
      cursor_.leave_out(form::dockerfile, "a copy from another stage, another image or the web");
      return;
    }
    const std::string target = path_in(folder_, names.back());
    names.pop_back();
    for (const std::string& name : names) {
      const bool is_document = name.starts_with("<<");
      cursor_.entry.steps.push_back(
          {is_document ? Step::Kind::write : Step::Kind::copy, is_document ? instruction.document : name, target});
      if (instruction.keyword == "ADD" && RE2::PartialMatch(name, R"(\.(tar(\.\w+)?|tgz)$)")) {
        const std::string folder = shell_word(target.ends_with('/') ? target : target + "/");
        cursor_.entry.steps.back().target = path_in(target, "./");
        cursor_.entry.steps.push_back(
            {Step::Kind::setup,
             fmt::format("(cd {} && tar -xf {})\n", folder, shell_word(name.substr(name.rfind('/') + 1))), ""});
      }
    }
  }

  Cursor& cursor_;
  bool has_base_ = false;
  Variables variables_;
  Strings exports_;   // that `setup` has not had yet
  Strings computed_;  // the exports that the script needs
  std::string folder_ = "/";
  Strings shell_{"/bin/sh", "-c"};
  Strings entry_point_;
  Strings command_;
  bool takes_command_ = true;
};

// A later instruction overrides an earlier one.
void keep_last_facts(std::vector<Entry>& entries) {
  std::set<std::pair<std::string, std::string>> seen;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    std::erase_if(entry->facts, [&](const Fact& fact) { return !seen.emplace(fact.kind, fact.key).second; });
  }
}

}  // namespace

bool is_dockerfile(const std::string& name, std::span<const Line> lines) {
  static const RE2 usual_name(R"((?i)(?:^|[/._-])(?:docker|container)file(?:[._-][^/]*)?$)");
  static const RE2 from(R"((?:FROM|from) +(?:--platform=\S+ +)?[\w$][^\s]*(?: +(?i:as) +\S+)?)"),
      instruction("(?i)(RUN|COPY|ENV|CMD|WORKDIR|ARG) .*");
  const auto first = std::ranges::find_if(lines, [](const Line& line) {
    return !line.text.empty() && !line.text.starts_with('#') && !to_upper(line.text).starts_with("ARG ");
  });
  if (first == lines.end()) return false;
  if (RE2::PartialMatch(name, usual_name) && to_upper(first->text).starts_with("FROM")) return true;
  return RE2::FullMatch(first->text, from) &&
         std::any_of(first, lines.end(), [](const Line& line) { return RE2::FullMatch(line.text, instruction); });
}

std::vector<Entry> read_dockerfile(const std::string& name, std::span<const Line> lines, std::size_t first_line) {
  const std::vector<Instruction> instructions = instructions_in(lines);
  const std::set<const Instruction*> stages = last_stages(instructions);
  const std::vector<Line> no_lines;
  Cursor cursor{.lines = no_lines};
  Stage stage(cursor);
  std::vector<Entry> entries;
  bool is_used = true;
  for (const Instruction& instruction : instructions) {
    cursor.entry = {.file = name,
                    .line = first_line + instruction.index,
                    .text = instruction.keyword + " " + instruction.text,
                    .form = std::string(form::dockerfile)};
    if (instruction.keyword == "FROM") is_used = stages.contains(&instruction);
    try {
      if (entries.size() >= most_instructions)
        throw Error(Fault::input, fmt::format("more than the limit of {} instructions", most_instructions));
      if (is_used) stage.read(instruction);
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("{}:{}: {}", name, cursor.entry.line, error.what()), error.remedy());
    }
    if (!is_used) cursor.leave_out(form::dockerfile, "a stage that the last one does not build on");
    entries.push_back(cursor.entry);
  }
  keep_last_facts(entries);
  if (!entries.empty()) std::ranges::copy(stage.script(), std::back_inserter(entries.back().steps));
  return entries;
}

}  // namespace reprobox::pasted
