#include "runner/intake/capture/guess.hpp"

#include <fstream>

#include "runner/intake/capture/host_files.hpp"

namespace reprobox::capture {
namespace {

constexpr std::size_t most_guessed_files = 2000;

class Guess {
 public:
  explicit Guess(const Invocation& invocation) : invocation_(invocation) {}

  void add_program(const std::string& name) {
    const fs::path file = find_command(invocation_, name);
    if (!file.empty() && add(file)) activity.programs.push_back(file);
  }

  void read_loader_log(const fs::path& log) {
    std::ifstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t colon = line.find(": ", line.find('\t'));
      if (colon == std::string::npos) continue;
      const std::string_view event = std::string_view(line).substr(0, colon);
      const std::string name = line.substr(colon + 2);
      if (event.ends_with("initialize program")) add_program(name);
      if (event.ends_with("calling init") && add(invocation_.folder / name)) activity.libraries.push_back(name);
    }
  }

  // A word counts as a file's name, or as a Python module's.
  void add_named_in(std::string_view text, const fs::path& folder, bool anywhere) {
    for (const std::string& word : split(text, " \t\r\n\"'`()[]{}<>,;:=|&")) {
      const std::string module = word.starts_with('.') ? word.substr(1) : word;
      for (const fs::path& base : {invocation_.folder, folder}) {
        for (const std::string& name :
             {word, replace_all(module, ".", "/") + ".py", split(word + ".x", ".")[0] + "/__init__.py",
              replace_all(module, ".", "/") + "/__init__.py"}) {
          if (anywhere || is_beneath(base / name, invocation_.folder)) add(base / name);
        }
      }
    }
  }

  sandbox::Activity activity;

 private:
  bool add(const fs::path& name) {
    const fs::path path = name.lexically_normal();
    if (!is_regular(path) || activity.used.size() >= most_guessed_files || !activity.used.insert(path).second)
      return false;
    const std::string content = small_file(path);
    if (content.starts_with("#!")) {
      for (const std::string& word : split(content.substr(2, content.find('\n') - 2))) add_program(word);
    }
    if (is_text(content) && is_beneath(path, invocation_.folder)) add_named_in(content, path.parent_path(), false);
    return true;
  }

  const Invocation& invocation_;
};

}  // namespace

sandbox::Activity guess_activity(const Invocation& invocation, const fs::path& loader_logs) {
  Guess guess(invocation);
  guess.add_program(invocation.command.at(0));
  for (const fs::path& log : entries_in(loader_logs)) guess.read_loader_log(log);
  for (const std::string& word : invocation.command) {
    guess.add_named_in(word, invocation.folder, true);
    if (contains(word, " ") && is_regular(invocation.folder / word))
      guess.activity.used.insert(invocation.folder / word);
  }
  // The loader says nothing of a library that has no initialiser, or that died before its turn.
  guess.add_named_in(invocation.variable("LD_PRELOAD"), invocation.folder, true);
  guess.activity.used.insert({"/etc/passwd", "/etc/localtime", "/usr/lib/locale/locale-archive"});
  return guess.activity;
}

}  // namespace reprobox::capture
