#include "runner/intake/import/recipe.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "runner/formats/manifest/writer.hpp"
#include "runner/intake/import/package_list.hpp"
#include "runner/intake/import/placing.hpp"
#include "runner/intake/import/programs.hpp"
#include "runner/intake/import/reported_error.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t largest_environment_file = std::size_t{2} * 1024 * 1024;

bool lists_package(DraftSide& side, const std::string& manager, const std::string& name) {
  const auto specs = side.specs.find(manager);
  return specs != side.specs.end() && std::ranges::any_of(specs->second, [&](const std::string& spec) {
           return to_lower(spec.substr(0, spec.find_first_of("=<>!~[ "))) == name;
         });
}

class RecipeMaker {
 public:
  RecipeMaker(Draft& draft, const RecipeChoices& choices, Redactor& redactor)
      : draft_(draft), choices_(choices), placer_(choices.manifest, redactor, draft.notes) {
    sides_.push_back(&draft.own);
    if (draft.baseline) sides_.push_back(&*draft.baseline);
  }

  // Of two Dockerfiles, the failing one gives the steps of both sides.
  void follow_dockerfile(const std::vector<Entry>& entries) {
    const Entry* chosen = nullptr;
    for (const Entry& entry : entries) {
      if (!entry.steps.empty() && (chosen == nullptr || (chosen->label == Label::works && entry.label != Label::works)))
        chosen = &entry;
    }
    for (const Entry& entry : entries) {
      if (entry.steps.empty()) continue;
      if (entry.list != chosen->list) {
        add_once(
            draft_.notes,
            "Files, setup and script come from one Dockerfile. The other gives only its OS, packages and variables.");
        continue;
      }
      for (const Step& step : entry.steps) follow(step, fs::absolute(entry.file).parent_path());
    }
  }

  // Returns whether the program has a part in the script.
  bool take(const Program& program) {
    std::string file = program.file;
    if (choices_.script) {
      // The user's script may run the report's code under a name of its own, which no file has.
      const RE2 named(R"((?:^|[\s'"/=])(\w[\w.-]*)" + RE2::QuoteMeta(fs::path(file).extension().native()) + R"()\b)");
      if (!RE2::PartialMatch(*choices_.script, named, &file) || (fs::exists(file) && !program.is_whole_file))
        return false;
    } else if (!command_.empty() && !contains(command_, file)) {
      return false;
    } else if (command_.empty()) {
      command_ = program.command;
    }
    const std::string target = fs::path(folder_) / file;
    if (program.is_whole_file && program.source != "stdin" && fs::is_regular_file(program.source)) {
      placer_.place(target, program.source);
    } else {
      placer_.write(target, program.code);
    }
    for (DraftSide* side : sides_) add_runtime(*side, program);
    return true;
  }

  void finish() {
    if (choices_.script) placer_.place_named_in(*choices_.script, folder_);
    const std::string command = choices_.script.value_or(command_);
    if (!command.empty()) draft_.recipe["script"] = entry_ + command;
    if (!setup_.empty()) draft_.recipe["setup"] = setup_;
    if (!placer_.files().empty()) draft_.recipe["files"] = placer_.files();
  }

 private:
  static void add_runtime(DraftSide& side, const Program& program) {
    if (contains(program.command, "-m pytest") && !lists_package(side, "pip", "pytest") &&
        !lists_package(side, "conda", "pytest")) {
      side.specs["pip"].emplace_back("pytest");
    }
    const bool has_python = program.conda == "python" && (side.specs.contains("pip") || side.specs.contains("conda"));
    if (has_python || lists_package(side, "conda", program.conda) || side.os.starts_with("docker://")) return;
    for (const std::string& name : program.apt) {
      if (!lists_package(side, "apt", name)) side.specs["apt"].push_back(name);
    }
  }

  void add_spec(const std::string& manager, const std::string& spec) {
    for (DraftSide* side : sides_) add_once(side->specs[manager], spec);
  }

  void install_file(const Step& step) {
    const fs::path source = placer_.source_of_copy(step.target);
    if (source.empty()) {
      draft_.notes.push_back(
          fmt::format("The Dockerfile installs {}, which is not at hand. Add its packages.", step.target));
    } else if (step.kind == Step::Kind::conda_file) {
      for (const auto& [manager, specs] :
           read_package_list(source, read_text_file(source, largest_environment_file)).specs) {
        for (const std::string& spec : specs) add_spec(manager, spec);
      }
    } else {
      const std::string name = placer_.name_of_copy(step.target);
      add_spec("pip", step.kind == Step::Kind::project ? name + step.text : step.text + " " + shell_word(name));
    }
  }

  void follow(const Step& step, const fs::path& context) {
    switch (step.kind) {
      case Step::Kind::copy:
        return placer_.copy(context, step.text, step.target);
      case Step::Kind::write:
        return placer_.write(step.target, step.text);
      case Step::Kind::requirements:
      case Step::Kind::project:
      case Step::Kind::conda_file:
        return install_file(step);
      case Step::Kind::download:
        draft_.recipe["network"] = "setup";
        add_once(draft_.notes, "The setup seems to download something: run with --allow network.");
        [[fallthrough]];
      case Step::Kind::setup:
        setup_ += step.text;
        return;
      case Step::Kind::entry:
        folder_ = step.target;
        entry_ =
            fmt::format("{}{}cd {}\n", step.text, has_files_in(folder_) ? "" : "mkdir -p " + shell_word(folder_) + "\n",
                        shell_word(folder_));
        return;
      case Step::Kind::script:
        command_ = step.text;
        return;
    }
  }

  bool has_files_in(const std::string& folder) const {
    const auto items = placer_.files().items();
    return folder == "/" ||
           std::any_of(items.begin(), items.end(), [&](const auto& item) { return is_beneath(item.key(), folder); });
  }

  Draft& draft_;
  const RecipeChoices& choices_;
  Placer placer_;
  std::vector<DraftSide*> sides_;
  std::string folder_;  // in which the script runs; empty for the usual one
  std::string entry_;
  std::string setup_;
  std::string command_;
};

}  // namespace

Strings add_recipe(Draft& draft, const std::vector<Text>& texts, std::vector<Entry>& entries,
                   const RecipeChoices& choices, Redactor& redactor) {
  Strings account;
  const auto account_for = [&](const std::string& file, std::size_t first, std::size_t last, const std::string& what) {
    std::erase_if(entries, [&](const Entry& entry) {
      return entry.form.empty() && entry.file == file && entry.line >= first && entry.line <= last;
    });
    account.push_back(
        printable_line(fmt::format("{}:{}{}  {}", file, first, last > first ? fmt::format("-{}", last) : "", what)));
  };
  RecipeMaker maker(draft, choices, redactor);
  maker.follow_dockerfile(entries);
  if (const std::optional<Program> program = program_in(texts); program && maker.take(*program)) {
    account_for(program->source, program->first_line, program->last_line, "code: run by the script");
  }
  maker.finish();
  if (const std::optional<ReportedError> error = error_in(texts, redactor)) {
    draft.recipe["expect"] = expect_json(error->expect);
    account_for(error->source, error->line, error->line,
                "error: expect " + error->expect.output.value_or(error->expect.signal.value_or("")));
  }
  return account;
}

}  // namespace reprobox::pasted
