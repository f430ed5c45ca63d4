#include "reading.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;

TEST_F(Reading, ValuesStayAsTyped) {
  const Environment read_back =
      read_with("env: {A: 3.10, B: 022, C: no, D: 1e3, E: '', F: null, G: 'null'}").own.environment;
  EXPECT_EQ(Json(entries_of(read_back, DeltaKind::env)),
            Json({{"A", "3.10"}, {"B", "022"}, {"C", "no"}, {"D", "1e3"}, {"E", ""}, {"F", nullptr}, {"G", "null"}}));
}

TEST_F(Reading, FilesAsPeopleSaveThemGiveTheSameManifest) {
  const std::string clean = "os: debian:bookworm\nenv:\n  A: é\nscript: |\n  ls\n  pwd\n";
  std::string utf16 = "\xff\xfe";
  for (const char letter : replace_all(clean, "é", "\xe9")) utf16.append({letter, '\0'});
  const Manifest expected = read(clean);
  for (const std::string& variant :
       {replace_all(clean, "\n", "\r\n"), "\xef\xbb\xbf" + clean, utf16, "# title\n\n---\n" + clean + "...\n",
        clean + "---\n", replace_all(clean, "os: debian:bookworm", "OS: Debian:12"),
        replace_all(clean, "  A: é", "  - A=é"),
        "x-common: &common {A: é}\n" + replace_all(clean, "  A: é", "  <<: *common")}) {
    EXPECT_EQ(manifest_json(read(variant)), manifest_json(expected)) << variant;
  }
}

TEST_F(Reading, ABaselineIsLaidOverItsManifest) {
  const Manifest manifest = read_with(R"(
packages: {apt: [jq], pip: [six]}
env: {KEPT: 1, UNSET: 1, DROPPED: 1}
limits: {stack: 1M, shm: 2M}
files: {a: {text: a}, b: {text: b}}
baseline:
  packages: {apt: [less]}
  env: {UNSET: null, DROPPED: {default: true}}
  limits: {stack: null}
  files: {a: null, b: {default: true}}
  command: [pwd])");
  EXPECT_EQ(Json(manifest.baseline->environment), Json::parse(R"(
    {"env:KEPT": "1", "env:UNSET": null, "limit:shm": "2M", "file:/work/a": null, "script": ["pwd"]})"));
  EXPECT_EQ(Json(manifest.baseline->request.specs), Json::parse(R"({"apt": ["less"], "pip": ["six"]})"));
}

TEST_F(Reading, ABaselineMayBeAnotherManifest) {
  write_file(folder() / "good/m.yaml", "os: debian:11\nfiles: [a]\nscript: pwd");
  write_file(folder() / "good/a", "its own");
  const Side good = read_with("env: {A: 1}\nbaseline: good/m.yaml").baseline.value();
  EXPECT_EQ(good.request.os, "debian:bullseye");
  EXPECT_EQ(good.environment.at("file:/work/a")["sha256"], sha256("its own"));
  EXPECT_FALSE(good.environment.contains("env:A"));
}

TEST_F(Reading, WithoutABaselineSettingsGoBackToTheirDefaults) {
  const Side good =
      good_side(read_with("env: {A: 1}\ncpu: Nehalem\nsyscalls: {clone3: eperm}\nsetup: make\nfiles: {a: null}"));
  EXPECT_EQ(Json(good.environment), Json({{"setup", "make"}, {"script", "ls"}, {"file:/work/a", nullptr}}));
}

TEST_F(Reading, AMistakeIsShownWithItsLineACaretAndTheNearestKey) {
  EXPECT_EQ(complaint("os: debian:12\nlimits: {stak: 1M}\nscript: ls"),
            "m.yaml:2:10: unknown key `stak` in `limits`\n  limits: {stak: 1M}\n           ^\nDid you mean `stack`?");
}

TEST_F(Reading, EachMistakeNamesItsCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"env: {}\nenv: {}", "m.yaml:2:1: duplicate key `env`"},
      {"env: {}\nEnv: {}", "duplicate key `env`"},
      {"env: [A=1, A=2]", "duplicate variable `A`"},
      {"env:\n\tA: 1", "m.yaml:2:1: this line is indented with a tab"},
      {"env: {TZ:UTC}", "Put a space after the colon"},
      {"env: {TZ:\u00a0UTC}", "no-break space"},
      {"```yaml", "Markdown fence"},
      {"environment: {A: 1}", "Did you mean `env`?"},
      {"env: {A: [1]}", "`A` is a list"},
      {"env: {A: \"\\0\"}", "NUL"},
      {"limits: {shm: 64X}", "`64X` is not a size"},
      {"limits: {stack: 8192}", "A bare number counts bytes"},
      {"system: {umask: 99}", "octal"},
      {"syscalls: {clone4: EPERM}", "unknown system call `clone4`"},
      {"syscalls: {clone3: ENOPE}", "unknown errno"},
      {"files: {a: a.cc}", "cannot read `a.cc`"},
      {"files: {/: {text: x}}", "the root itself"},
      {"files: {a: {text: x, link: y}}", "exactly one"},
      {"packages: {apt: g++ jq}", "list packages in brackets"},
      {"packages: {as_of: 01/02/2024}", "YYYY-MM-DD"},
      {"timeout: soon", "not a duration"},
      {"expect: {output: '('}", "not a valid regular expression"},
      {"command: [ls]", "both a `script` and a `command`"},
      {"baseline: {timeout: 1s}", "applies to both sides"},
      {"setup: !grep x", "tag"},
      {"x-notes: hello", "unknown key"},
      {"reprobox: 2\nfuture: key", "newer format 2"},
      {"name: a\n---", "a second YAML document"}};
  for (const auto& [keys, cause] : mistakes) EXPECT_THAT(complaint_with(keys), HasSubstr(cause));
  EXPECT_THAT(complaint("# nothing\n"), HasSubstr("the manifest is empty"));
  EXPECT_THAT(complaint("script: ls"), HasSubstr("no `os`"));
}

TEST_F(Reading, InputPastTheLimitsIsRefused) {
  std::string laughs = "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    laughs += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(complaint_with(laughs), HasSubstr("with its aliases expanded"));
  EXPECT_THAT(complaint_with("env: &a [*a]"), HasSubstr("inside its own anchor"));
  EXPECT_THAT(complaint_with("env: " + std::string(100, '[') + std::string(100, ']')), HasSubstr("nests deeper"));
  EXPECT_THAT(complaint_with("env: " + std::string(mebibyte, '[')), HasSubstr("nests deeper"));
  EXPECT_THAT(complaint(std::string(3 * mebibyte, '#')), HasSubstr("larger than the limit of 2.0 MiB"));
}

TEST_F(Reading, PathsThatLeaveTheFolderNeedAGrantAndStayUnreadWithoutIt) {
  write_file(folder() / "../secret", "private");
  fs::create_directories(folder() / "tree");
  fs::create_symlink("../secret", folder() / "link");
  fs::create_symlink("../../secret", folder() / "tree/link");
  for (const char* keys : {"files: {a: ../secret}", "files: {a: link}", "files: {a: /etc/passwd}",
                           "baseline: ../secret", "packages: {pip: ../secret}", "files: {a: ../absent}"}) {
    EXPECT_THAT(complaint_with(keys), HasSubstr("--allow host"));
  }
  EXPECT_EQ(read_with("files: {a: link}", Purpose::look).own.environment.at("file:/work/a"), Json({{"from", "link"}}));
  EXPECT_EQ(read_with("files: [tree]").own.environment.at("file:/work/tree/link"), Json({{"link", "../../secret"}}));
}

TEST_F(Reading, AFolderInABaselineReplacesTheWholeFolder) {
  write_file(folder() / "bad/only-here", "");
  write_file(folder() / "good/run", "", 0700);
  const Manifest manifest = read_with("files: {src: bad}\nbaseline: {files: {src: good}}");
  EXPECT_FALSE(manifest.baseline->environment.contains("file:/work/src/only-here"));
  EXPECT_EQ(manifest.baseline->environment.at("file:/work/src/run")["mode"], "755");
}

}  // namespace
}  // namespace reprobox::tests
