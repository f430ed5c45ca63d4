// Holds the README and docs/ to what they show.
#include <re2/re2.h>

#include <set>

#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

std::vector<fs::path> pages() {
  std::vector<fs::path> all{source_folder() / "README.md", source_folder() / "manifests/README.md"};
  for (const auto& entry : fs::directory_iterator(source_folder() / "docs")) {
    if (entry.path().extension() == ".md") all.push_back(entry.path());
  }
  std::ranges::sort(all);
  return all;
}

Strings captures_in(const std::string& text, const RE2& pattern) {
  Strings found;
  re2::StringPiece rest(text);
  for (std::string capture; RE2::FindAndConsume(&rest, pattern, &capture);) found.push_back(capture);
  return found;
}

// As GitHub makes them.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (std::string heading : captures_in(read_file(page), R"((?m)^#+ (.*)$)")) {
    RE2::GlobalReplace(&heading, R"([^\w -])", "");
    anchors.insert(replace_all(to_lower(heading), " ", "-"));
  }
  return anchors;
}

TEST(Manual, EveryLinkLeadsToAFileAndAHeading) {
  std::size_t count = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& link : captures_in(read_file(page), R"(\]\(([^):]+)\))")) {
      const std::size_t mark = link.find('#');
      const fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      ++count;
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (mark == std::string::npos) continue;
      EXPECT_TRUE(anchors_of(target).contains(link.substr(mark + 1))) << page << ": " << link;
    }
  }
  EXPECT_GT(count, 100U);
}

TEST(Manual, TheReadmeListsEveryPage) {
  const std::string readme = read_file(source_folder() / "README.md");
  for (const fs::path& page : pages()) {
    if (page.parent_path().filename() != "docs") continue;
    EXPECT_TRUE(contains(readme, "(docs/" + page.filename().native() + ")")) << page;
  }
}

// The lines of `sh` blocks, and the README's table of what to type, that call reprobox.
Strings commands_on(const fs::path& page) {
  const std::string text = read_file(page);
  Strings commands;
  for (const std::string& block : captures_in(text, R"((?s)```sh\n(.*?)```)")) {
    for (const std::string& line : captures_in(block, R"((?m)^((?:[^#\n]*[ (])?reprobox [^#\n]*[^#\s]))")) {
      if (!line.starts_with("sudo ")) commands.push_back(line);
    }
  }
  if (page == source_folder() / "README.md") {
    for (const std::string& cell : captures_in(text, R"(\| `(reprobox [^`]*)` \|)")) commands.push_back(cell);
  }
  return commands;
}

class ManualCommands : public ProgramTest {
 protected:
  Ran shell(const std::string& line) const {
    const std::string name = contains(line, "generate zsh") ? "zsh" : "bash";
    const std::string opening = name == "zsh" ? "autoload compinit; compinit -D -u; " : "set -o pipefail; ";
    return {images::call({.command = {name, "-c", opening + line}, .variables = variables, .folder = folder()})};
  }

  // The files that the pages name. The project passed until six 1.17 came out, on 2024-12-04.
  void write_files() const {
    write("requirements.txt", "pytest\nsix\n");
    write("test_six.py", "import six\ndef test_version():\n    assert six.__version__ < '1.17'\n");
    write("train.py", "import os\nassert 'BREAKS' not in os.environ\n");
    const std::string works = "os: debian:12\nscript: test -z \"$BREAKS\" || kill -ABRT $$\n";
    for (const char* name : {"good.yaml", "works.yaml"}) write(name, works);
    for (const char* name : {"manifest.yaml", "bad.yaml", "bug.yaml"}) write(name, works + "env: {BREAKS: 1}\n");
    write("report.md", "This fails on Debian 12:\n```python\nimport six\nsix.gone\n```\n```\nsix==1.16.0\n```\n");
    write("ci.log", "Successfully installed six-1.16.0\n");
    write("repro.py", "import six\n");
    write("Dockerfile", "FROM debian:12\nENV BREAKS=1\nCMD [\"false\"]\n");
    write("os.txt", "ID=debian\nVERSION_ID=\"12\"\nVERSION_CODENAME=bookworm\n");
    write("apt.txt", "jq/stable,now 1.6-2 amd64 [installed]\n");
    write("pip.txt", "six==1.16.0\n");
  }

  // Cuts what would take hours or need a cluster. Their own tests cover those.
  static std::string affordable(std::string line) {
    RE2::Replace(&line, R"(--repeat \d+ --on slurm -j \d+)", "--repeat 2");
    RE2::Replace(&line, R"(^salloc .*(reprobox .*) --on slurm)", R"(\1)");
    RE2::Replace(&line, R"(^git bisect run )", "");
    RE2::Replace(&line, R"(^pip freeze)", "cat pip.txt");
    if (line.starts_with("reprobox explore") && !contains(line, "--only")) line += " --only loader";
    return line;
  }
};

TEST_F(ManualCommands, AllRunInTheOrderOfTheirPage) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "it builds several environments; set REPROBOX_SLOW_TESTS=1";
  if (!have_program("zsh") || !have_program("man")) GTEST_SKIP() << "needs zsh and man";
  // A store of its own, since the pages use `last` and `gc`.
  const TemporaryFolder tools;
  variables["REPROBOX_HOME"] = tools.path() / "store";
  variables["BREAKS"] = "1";
  fs::create_directory(tools.path() / "bin");
  fs::create_symlink(program(), tools.path() / "bin/reprobox");
  write_file(tools.path() / "bin/pytest", "#!/bin/sh\nexec python3 train.py\n", 0755);
  variables["PATH"] = (tools.path() / "bin").native() + ":/usr/bin:/bin";
  write_files();
  ASSERT_EQ(shell("reprobox run bad.yaml; reprobox pack last -o " + (tools.path() / "bug.tar.gz").native()).status, 0);

  for (const fs::path& page : pages()) {
    for (const auto& entry : fs::directory_iterator(folder())) fs::remove_all(entry.path());
    write_files();
    fs::copy(tools.path() / "bug.tar.gz", folder());
    for (const std::string& line : commands_on(page)) {
      if (std::string made; RE2::PartialMatch(line, R"( -o (\S+))", &made)) fs::remove_all(folder() / made);
      const Ran ran = shell(affordable(line));
      // 1 is an answer of these commands: the script failed, or nothing was found.
      const bool may_answer_no = RE2::PartialMatch(line, "reprobox (run|explore|bisect .*(slower|works.yaml))");
      const bool skips_the_commit = contains(line, "--git-bisect") && ran.status == 125;
      EXPECT_TRUE(ran.status == 0 || (may_answer_no && ran.status == 1) || skips_the_commit)
          << page.filename() << ": " << line << "\n"
          << ran;
    }
  }
}

}  // namespace
}  // namespace reprobox::tests
