#include "runner/intake/project/requirement_files.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/pip/line.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::project {
namespace {

class RequirementFiles {
 public:
  RequirementFiles(const Tree& tree, Description& description) : tree_(tree), description_(description) {}

  // `option` stands before each requirement of a file of constraints.
  void add_file(const fs::path& file, const std::string& option, const std::string& asked_at) {
    static const RE2 comment(R"((^|\s)#.*)");
    if (!seen_.insert(option + file.native()).second) return;
    const std::optional<std::string> text = tree_.text_of(file);
    if (!text) throw Error(Fault::input, fmt::format("{}: there is no file {}", asked_at, file.native()));
    const Strings lines = split_lines(*text);
    for (std::size_t next = 0; next < lines.size();) {
      Line line{"", fmt::format("{}:{}", file.native(), next + 1)};
      for (bool goes_on = true; goes_on && next < lines.size();) {
        std::string part = lines[next++];
        RE2::Replace(&part, comment, "");
        part = trim(part);
        goes_on = part.ends_with('\\');
        line.text = trim(line.text + " " + part.substr(0, part.size() - (goes_on ? 1 : 0)));
      }
      if (!line.text.empty()) add_line(file, std::move(line), option);
    }
  }

  void add_line(const fs::path& file, Line line, const std::string& option) {
    static const RE2 inclusion(R"((-r|--requirement|-c|--constraint)[ =]*([^:]+))");
    static const RE2 editable(R"(^(-e|--editable)[ =]*)");
    static const RE2 itself(R"((?:file:)?(\.[./]*)(?:#egg=[\w.-]+)?\s*(?:\[([^\]]*)\])?)");
    static const RE2 hash(R"(\s*--(hash[ =]\S+|require-hashes))");
    std::string flag, name, extras;
    if (RE2::FullMatch(line.text, inclusion, &flag, &name) && !name.starts_with('-')) {
      const std::string inner = flag == "-c" || flag == "--constraint" ? "--constraint-spec " : option;
      return add_file((file.parent_path() / name).lexically_normal(), inner, line.place);
    }
    RE2::Replace(&line.text, editable, "");
    if (RE2::FullMatch(line.text, itself, &name, &extras) &&
        (fs::path(name).lexically_normal() == "." || (file.parent_path() / name).lexically_normal() == ".")) {
      for (const std::string& extra : split(extras, ", "))
        add_once(description_.wanted_extras, images::pip::normal_name(extra));
      return;
    }
    if (!option.empty() && !line.text.starts_with('-')) {
      RE2::GlobalReplace(&line.text, hash, "");
      line.text = option + line.text;
    }
    if (line.text != "--require-hashes") description_.lines.push_back(std::move(line));
  }

 private:
  const Tree& tree_;
  Description& description_;
  std::set<std::string> seen_;
};

}  // namespace

void read_requirement_files(const Tree& tree, Description& description) {
  static const RE2 any(R"((?i)requirements[^/]*\.txt|[^/]*[-_]requirements\.txt|requirements/.*\.txt)");
  static const RE2 usual(
      R"((?i)(?:[-_./]?(?:requirements|base|common|main|default|dev|develop|development|tests?|testing|for))+\.txt)");
  Strings names = tree.names_in("");
  std::ranges::copy(tree.names_in("requirements"), std::back_inserter(names));
  std::erase_if(names, [](const std::string& name) { return !RE2::FullMatch(name, any); });
  if (tree.has("tests/requirements.txt")) names.emplace_back("tests/requirements.txt");
  // The others are for the manual, for linters, or for another machine, and may well contradict these.
  const auto is_unusual = [](const std::string& name) { return !RE2::FullMatch(name, usual); };
  if (!description.files.empty() || !std::ranges::all_of(names, is_unusual)) std::erase_if(names, is_unusual);
  RequirementFiles reader(tree, description);
  for (const std::string& name : names) {
    reader.add_file(name, "", name);
    description.files.push_back(name);
  }
}

void add_requirement_line(const Tree& tree, const fs::path& file, const Line& line, Description& description) {
  RequirementFiles(tree, description).add_line(file, line, "");
}

}  // namespace reprobox::project
