#include "runner/intake/import/programs.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "runner/intake/import/lines.hpp"
#include "runner/trial/failure/lines.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::pasted {
namespace {

struct Language {
  const char* names;  // of its fences
  const char* extension;
  const char* sign;     // what a block that can run has
  const char* command;  // with @ for the file
  const char* conda;
  const char* apt;
};

// The shell comes last: where a report has other code, its shell blocks only say how to run that.
constexpr std::array<Language, 12> languages{{
    {"py(thon3?|con|3)?|ipython", ".py", R"(\w\(|^(>>> )?(import|from) )", "python3 @", "python", "python3"},
    {"r", ".R", R"(\w\()", "Rscript @", "r-base", "r-base-core"},
    {"js|javascript|node", ".js", R"(\w\(|^import )", "node @", "nodejs", "nodejs"},
    {"ruby|rb", ".rb", R"(\w)", "ruby @", "ruby", "ruby"},
    {"perl|pl", ".pl", ";", "perl @", "perl", "perl"},
    {"php", ".php", R"(<\?php)", "php @", "php", "php-cli"},
    {"java", ".java", R"(\bmain\s*\()", "java @", "openjdk", "default-jdk-headless"},
    {"c", ".c", R"(\bmain\s*\()", "gcc -g @ -o repro -lm -pthread\n./repro", "", "gcc libc6-dev"},
    {R"(cpp|c\+\+|cxx)", ".cpp", R"(\bmain\s*\()", "g++ -g @ -o repro -pthread\n./repro", "", "g++"},
    {"go|golang", ".go", R"(func main\()", "go run @", "go", "golang-go"},
    {"rust|rs", ".rs", R"(fn main\()", "rustc -g @ -o repro\n./repro", "rust", "rustc"},
    {"sh|bash|shell", ".sh", R"(\w)", "bash -e @", "", ""},
}};

const Language* language_of_file(const Text& text) {
  const std::string extension = to_lower(fs::path(text.name).extension().native());
  const auto* found =
      std::ranges::find_if(languages, [&](const Language& one) { return to_lower(one.extension) == extension; });
  if (found != languages.end()) return found;
  const bool has_metadata = !contains(text.content, "```") && RE2::PartialMatch(text.content, "(?m)^# /// script *$");
  return has_metadata ? languages.data() : nullptr;
}

// Of a session at Python's or IPython's prompt, only what was typed.
Strings typed_lines(const Strings& lines) {
  static const RE2 first(R"((?:>>>|In \[\d+\]:)(?: (.*))?)"), further(R"(\s*\.\.\.:?(?: (.*))?)");
  Strings typed;
  bool is_typing = false;
  for (const std::string& line : lines) {
    std::string code;
    is_typing = RE2::FullMatch(line, first, &code) || (is_typing && RE2::FullMatch(line, further, &code));
    if (is_typing) typed.push_back(code);
  }
  return typed.empty() ? lines : typed;
}

// Reporters give a language to their output and their lists as well, and put a traceback right after the code.
std::string runnable_code(const Language& language, Strings lines) {
  static const RE2 output(R"(Traceback \(most recent|^-{20,}$|^\s+File ".*", line \d|^\w+Error\b:|^Error in )");
  static const RE2 not_a_script(
      R"((?m)^\s*[$%>] |^\S+@\S+[$#] |\b(install|clone|docker|sudo|export -p)\b|[Ee]rror:|^\S+==\d|^\S+ {2,}\d|\A(\w+=.*\s*)+\z)");
  lines = typed_lines(failures::dedented(lines));
  lines.erase(std::ranges::find_if(lines, [](const std::string& line) { return RE2::PartialMatch(line, output); }),
              lines.end());
  const std::string code = trim(join(lines, "\n")) + "\n";
  const bool is_refused = &language == &languages.back() && RE2::PartialMatch(code, not_a_script);
  return !is_refused && RE2::PartialMatch(code, std::string("(?m)") + language.sign) ? code : "";
}

Program program_of(const Language& language, std::string file, const std::string& code) {
  static const RE2 test(R"((?m)^\s*def test_?\w*\()"), runs_itself(R"((?m)__main__|^test_?\w*\()");
  if (file.empty())
    file = std::string("repro") +
           (contains(language.names, "js|") && RE2::PartialMatch(code, "(?m)^import ") ? ".mjs" : language.extension);
  const bool needs_pytest =
      &language == languages.data() && RE2::PartialMatch(code, test) && !RE2::PartialMatch(code, runs_itself);
  const std::string command =
      replace_all(needs_pytest ? "python3 -m pytest @" : language.command, "@", shell_word(file));
  return {.file = file, .code = code, .command = command, .conda = language.conda, .apt = split(language.apt)};
}

std::optional<Program> block_in(const Text& text, bool takes_shell) {
  const std::vector<Line> lines = clean_lines(text.content);
  for (std::size_t first = 0, end = 0; first < lines.size(); first = end + 1) {
    Strings block;
    for (end = first; end < lines.size() && lines[end].fenced && lines[end].kind != Line::Kind::markup; ++end) {
      block.push_back(lines[end].verbatim);
    }
    if (block.empty()) continue;
    std::string name = lines[first].language;
    if (name.empty() &&
        RE2::PartialMatch(trim(join(block, "\n")), R"(^(>>> |import [\w.]+\s|from [\w.]+ import |# /// script))"))
      name = "py";
    const auto* language =
        std::ranges::find_if(languages, [&](const Language& one) { return RE2::FullMatch(name, one.names); });
    if (language == languages.end() || (language == &languages.back()) != takes_shell) continue;
    const std::string code = runnable_code(*language, block);
    if (code.empty()) continue;
    Program program = program_of(*language, "", code);
    program.source = text.name;
    program.first_line = first + 1;
    program.last_line = end;
    return program;
  }
  return std::nullopt;
}

}  // namespace

bool is_a_program(const Text& text) {
  const Language* language = language_of_file(text);
  return language != nullptr && language != &languages.back();  // a .sh file may as well be a list of exports
}

std::optional<Program> program_in(const std::vector<Text>& texts) {
  for (const Text& text : texts) {
    if (!is_a_program(text)) continue;
    const Language& language = *language_of_file(text);
    const fs::path name = fs::path(text.name).filename();
    Program program = program_of(language, name.has_extension() && !name.native().starts_with('-') ? name.native() : "",
                                 text.content);
    program.source = text.name;
    program.first_line = 1;
    program.last_line = split_lines(text.content).size();
    program.is_whole_file = true;
    return program;
  }
  for (const bool takes_shell : {false, true}) {
    for (const Text& text : texts) {
      if (std::optional<Program> program = block_in(text, takes_shell)) return program;
    }
  }
  return std::nullopt;
}

}  // namespace reprobox::pasted
