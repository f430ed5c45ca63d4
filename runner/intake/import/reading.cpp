#include "runner/intake/import/reading.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "runner/intake/import/dockerfile.hpp"
#include "runner/intake/import/forms.hpp"
#include "runner/intake/import/labels.hpp"
#include "runner/intake/import/programs.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t most_of_a_kind = 10'000;

std::string_view form_of_command(const std::string& command) {
  constexpr std::array<std::pair<const char*, std::string_view>, 9> forms{{
      {R"(env export|\.ya?ml\b)", form::environment_file},
      {R"((conda|mamba) list.* (-e|--export)\b)", form::conda_export},
      {"(conda|mamba) list", form::conda_list},
      {R"(freeze|cat \S*requirements)", form::pip_freeze},
      {R"(pip[\d.]* list)", form::pip_list},
      {"dpkg-query (-W|--show)", form::dpkg_query},
      {R"(^(env|printenv|export -p)\s*($|\|))", form::env},
      {"^umask$", form::umask},
      {"lsb_release", form::lsb_release},
  }};
  for (const auto& [pattern, form] : forms) {
    if (RE2::PartialMatch(command, pattern)) return form;
  }
  return "";
}

bool read_line(Cursor& cursor) {
  // The stricter forms come first.
  constexpr std::array readers{read_script_metadata, read_environment_file, read_install_log,    read_session_info,
                               read_show_versions,   read_runtime,          read_apt_list,       read_dpkg,
                               read_ulimit,          read_os_release,       read_system_details, read_pip_freeze,
                               read_conda,           read_pip_list,         read_variable};
  return std::ranges::any_of(readers, [&](auto reader) { return reader(cursor); });
}

// A heading straight after a row of packages starts another list of the same form.
bool heads_a_list(const Entry& entry, const std::vector<Entry>& before) {
  const auto is_row = [](const Entry& line) { return !line.facts.empty() && !line.facts[0].key.empty(); };
  const bool has_inner_headings = entry.form == form::environment_file || entry.form == form::ulimit ||
                                  entry.form == form::show_versions || entry.form == form::session_info ||
                                  entry.form == form::install_log;
  const bool pins_python = !entry.facts.empty() && entry.facts[0].kind == "python";
  return !is_row(entry) && entry.left_out.empty() && !before.empty() && is_row(before.back()) && !has_inner_headings &&
         !pins_python;
}

// A line that no list claims may still give a version. A traceback gives its Python once.
void read_mentions(Cursor& cursor, std::set<std::string>& pythons_in_paths) {
  const std::string python = python_in_path(cursor.text());
  if (python.empty()) {
    read_sentence(cursor);
  } else if (pythons_in_paths.insert(python).second) {
    read_python_path(cursor);
  }
}

// Reads a Dockerfile that is the whole text, or fills the fence that starts here.
bool take_dockerfile(Cursor& cursor, const std::string& name, Labeller& labeller, std::vector<Entry>& entries,
                     std::size_t& list) {
  const bool opens_fence = cursor.line().fenced && cursor.lines[cursor.at - 1].kind == Line::Kind::markup &&
                           !cursor.lines[cursor.at - 1].fenced;
  if (cursor.at > 0 && !opens_fence) return false;
  const auto first = cursor.lines.begin() + static_cast<std::ptrdiff_t>(cursor.at);
  const auto last = std::find_if(first, cursor.lines.end(),
                                 [&](const Line& line) { return opens_fence && line.kind == Line::Kind::markup; });
  if (!is_dockerfile(opens_fence ? "" : name, {first, last})) return false;
  ++list;
  for (Entry& entry : read_dockerfile(name, {first, last}, cursor.at + 1)) {
    entry.list = list;
    entry.label = labeller.take();
    entries.push_back(std::move(entry));
  }
  cursor.at = last - cursor.lines.begin() - 1;
  return true;
}

// A name such as good.txt tells one file from another, and says nothing of a file that comes alone.
void read_text(const Text& text, bool is_alone, std::vector<Entry>& entries, std::size_t& list) {
  const std::vector<Line> lines = clean_lines(text.content);
  Cursor cursor{.lines = lines, .modules = modules_in(lines)};
  std::set<std::string> pythons_in_paths;
  std::size_t current_list = 0;
  Labeller labeller(is_alone ? "" : text.name);
  const bool is_program = is_a_program(text);
  std::string last_form;
  std::map<std::string, std::size_t> counts;
  const auto end_list = [&] {
    cursor.state = {};
    last_form.clear();
  };
  for (; cursor.at < lines.size(); ++cursor.at) {
    const Line& line = cursor.line();
    if (take_dockerfile(cursor, text.name, labeller, entries, list)) continue;
    if (line.kind == Line::Kind::markup && (line.fenced || !last_form.empty())) end_list();
    if (line.kind == Line::Kind::markup || line.text.empty()) continue;
    cursor.entry = {text.name, cursor.at + 1, line.text, "", 0, Label::none, {}, ""};
    if (is_program && line.text != "# /// script") continue;
    if (line.kind == Line::Kind::prompt) {
      end_list();
      cursor.state.form = form_of_command(line.text);
      cursor.state.printed_by_env = cursor.in(form::env);
    } else if (read_line(cursor)) {
      if (std::exchange(last_form, cursor.entry.form) != cursor.entry.form || heads_a_list(cursor.entry, entries))
        current_list = ++list;
      cursor.entry.list = current_list;
      cursor.entry.label = labeller.take();
    } else {
      // A label or a new paragraph ends a list, but a warning or "..." in its midst does not.
      const bool starts_paragraph = !line.fenced && cursor.at > 0 && lines[cursor.at - 1].text.empty();
      if ((labeller.hear(line, entries) || starts_paragraph) && !last_form.empty()) end_list();
      read_mentions(cursor, pythons_in_paths);
      if (!cursor.entry.facts.empty()) {
        cursor.entry.list = ++list;
        cursor.entry.label = labeller.of_file();
      }
    }
    for (const Fact& fact : cursor.entry.facts) {
      if (fact.key.empty() || ++counts[fact.kind] <= most_of_a_kind) continue;
      throw Error(Fault::input,
                  fmt::format("{}:{}: more than the limit of {} packages or variables", text.name, cursor.entry.line,
                              most_of_a_kind),
                  "Import the list of one environment.");
    }
    entries.push_back(std::move(cursor.entry));
  }
}

}  // namespace

std::string Cursor::near(int offset) const {
  const int step = offset < 0 ? -1 : 1;
  for (std::size_t i = at + step; i < lines.size(); i += step) {
    if (lines[i].kind == Line::Kind::markup || lines[i].kind == Line::Kind::prompt) break;
    if (lines[i].text.empty()) continue;
    offset -= step;
    if (offset == 0) return lines[i].text;
  }
  return "";
}

bool Cursor::heading(std::string_view form) {
  entry.form = state.form = form;
  return true;
}

bool Cursor::found(std::string_view form, Fact fact) {
  entry.facts.push_back(std::move(fact));
  return heading(form);
}

bool Cursor::leave_out(std::string_view form, std::string why) {
  entry.left_out = std::move(why);
  return heading(form);
}

std::vector<Entry> read_texts(const std::vector<Text>& texts) {
  std::vector<Entry> entries;
  std::size_t list = 0;
  for (const Text& text : texts) read_text(text, texts.size() == 1, entries, list);
  return entries;
}

bool describes_a_session(const std::string& variable) {
  static const RE2 local(
      "PATH|HOME|PWD|OLDPWD|SHLVL|_|LS_COLORS|SSH_\\w+|PS1|VIRTUAL_ENV\\w*|PYTHONHOME|_CE_\\w+|"
      "(CONDA|MAMBA)_(PREFIX\\w*|\\w*EXE|ROOT\\w*|SHLVL|DEFAULT_ENV|PROMPT_MODIFIER)");
  return RE2::FullMatch(variable, local);
}

bool is_usable(const Entry& entry) {
  return entry.left_out.empty() && std::ranges::any_of(entry.facts, [](const Fact& fact) {
           return !fact.earlier &&
                  (!fact.key.empty() || fact.kind == "python" || (fact.kind.ends_with("os") && !fact.hinted));
         });
}

Strings known_forms() {
  return {"conda list (also with --export or --explicit)",
          "environment.yml",
          "pip freeze",
          "pip list",
          "dpkg -l",
          "apt list --installed",
          "env",
          "ulimit -a",
          "/etc/os-release",
          "lsb_release -a",
          "python --version, java -version, node -v and their like",
          "the log of pip, uv, Poetry, PDM, conda or apt, as in CI",
          "show_versions() and sessionInfo()",
          "a script with inline metadata",
          "a Dockerfile"};
}

}  // namespace reprobox::pasted
