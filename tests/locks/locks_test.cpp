#include "runner/formats/toml/toml.hpp"
#include "runner/intake/locks/lock_file.hpp"
#include "runner/intake/locks/markers.hpp"
#include "sandbox/spec/spec.hpp"
#include "tests/support/support.hpp"

namespace reprobox::locks {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string sample(const std::string& name) {
  return read_file(tests::source_folder() / "tests/fuzz/seeds/tool_lock" / name);
}

// Under a name that says nothing, as a copy of a good day's lock often has.
LockFile locked(const std::string& name) {
  std::string text = sample(name);
  if (sandbox::host_arch() == "arm64") text = replace_all(text, "linux-64", "linux-aarch64");
  return read_lock_file("old", text).value_or(LockFile());
}

Strings lines_of(const LockFile& lock) {
  Strings lines;
  for (const CondaPackage& package : lock.conda) lines.push_back(package.channel + "::" + package.spec());
  for (const Package& package : lock.pip) {
    lines.push_back((package.optional ? "optional " : "") + std::string(package.editable ? "-e " : "") +
                    package.requirement());
  }
  return lines;
}

TEST(Locks, UvMarkersComeFromThePathsToAPackage) {
  const LockFile lock = locked("uv.lock");
  EXPECT_THAT(
      lines_of(lock),
      ElementsAre("click==8.1.7", "lib @ git+https://example.invalid/lib.git@0123abc#subdirectory=py/lib",
                  "numpy==1.24.4 ; python_full_version < '3.9'", "numpy==2.0.2 ; python_full_version >= '3.9'",
                  "pysocks==1.7.1 ; python_full_version < '3.11'", "pytest==8.0.0", "-e .", "optional sphinx==7.0.0"));
  EXPECT_EQ(lock.pip.at(6).source, Package::Source::project);
  EXPECT_EQ(lock.requires_python, ">=3.8");
}

TEST(Locks, Poetry) {
  const LockFile lock = locked("poetry.lock");
  EXPECT_THAT(lines_of(lock),
              ElementsAre("lib @ git+ssh://git@example.invalid/a/lib.git@0123abc", "optional pyyaml==6.0",
                          "tomli==2.0.1 ; python_version < \"3.11\"", "-e ../tools"));
  EXPECT_EQ(lock.requires_python, ">=3.9,==3.*");
}

TEST(Locks, PoetryBeforePackagesHadMarkers) {
  EXPECT_THAT(
      lines_of(locked("poetry-1.lock")),
      ElementsAre("optional colorama==0.4.6", "numpy==1.24.4 ; python_version < '3.9' and python_version >= '3.8'",
                  "numpy==2.0.2 ; python_version >= '3.9'", "pytest==7.4.0", "optional pywin32==306",
                  "tomli==2.0.1 ; python_version < \"3.11\""));
}

TEST(Locks, PdmPipenvAndPylock) {
  EXPECT_THAT(lines_of(locked("pdm.lock")), ElementsAre("optional mkdocs==1.5.0", "requests==2.31.0"));
  EXPECT_EQ(locked("pdm.lock").python, "3.11");
  EXPECT_THAT(lines_of(locked("Pipfile.lock")),
              ElementsAre("pytest==7.4.0 ; python_version >= '3.7'", "-e .", "six==1.16.0"));
  EXPECT_EQ(locked("Pipfile.lock").python, "3.10");
  EXPECT_THAT(lines_of(locked("pylock.toml")),
              ElementsAre("attrs==25.1.0", "optional furo==2024.8.6", "lib @ https://example.invalid/lib-1.0.tar.gz",
                          "pytest==8.0.0 ; python_version >= '3.9'"));
}

TEST(Locks, CondaLockAndPixiGiveThisPlatformsFiles) {
  for (const char* name : {"conda-lock.yml", "pixi.lock"}) {
    EXPECT_THAT(lines_of(locked(name)), ElementsAre("conda-forge::python=3.11.4=hab00c5b_0_cpython",
                                                    "bioconda::x264=1!164.3=h166_2", "six==1.16.0"));
    EXPECT_EQ(locked(name).python, "3.11.4");
    EXPECT_THAT([&] { read_lock_file(name, replace_all(sample(name), "linux-64", "win-64")); },
                ThrowsMessage<Error>(HasSubstr("no packages for linux-")));
  }
}

TEST(Locks, ACondaPackageIsNeverTakenForPipsOfTheSameName) {
  const auto with_manager = [](const std::string& manager) {
    std::string text = replace_all(sample("conda-lock.yml"), "manager: conda", "manager: " + manager);
    if (sandbox::host_arch() == "arm64") text = replace_all(text, "linux-64", "linux-aarch64");
    return read_lock_file("conda-lock.yml", text).value_or(LockFile());
  };
  EXPECT_EQ(lines_of(with_manager("Conda")), lines_of(locked("conda-lock.yml")));
  EXPECT_THAT([&] { with_manager("cnoda"); }, ThrowsMessage<Error>(HasSubstr("`python` is neither conda nor pip")));
}

TEST(Locks, OtherTextIsNoLockAndDamageIsNamed) {
  EXPECT_FALSE(read_lock_file("requirements.lock", "six==1.16.0\n"));
  EXPECT_FALSE(read_lock_file("report.md", "My lock:\n```\n" + sample("uv.lock") + "```\n"));
  EXPECT_THAT([] { read_lock_file("a/uv.lock", "version = 1\n<<<<<<< HEAD\n"); },
              ThrowsMessage<Error>(HasSubstr("a/uv.lock:2: ")));
  EXPECT_THAT([] { read_lock_file("poetry.lock", ""); }, ThrowsMessage<Error>(HasSubstr("not a whole poetry.lock")));
  EXPECT_THAT([] { read_lock_file("old", replace_all(sample("pylock.toml"), "25.1.0", "1\\n--index-url x")); },
              ThrowsMessage<Error>(HasSubstr("old: `attrs` has no valid")));
}

TEST(Markers, AreDecidedAsFarAsLinuxDecidesThem) {
  EXPECT_EQ(on_linux("sys_platform == 'win32' and python_version < '3.9'"), std::nullopt);
  EXPECT_EQ(on_linux("'linux' in sys_platform or python_version < '3.9'"), "");
  EXPECT_EQ(on_linux("(os_name != 'nt' or a == 'b') and (c == 'd' or e == 'f') and g == 'h'"),
            "c == 'd' and g == 'h' or e == 'f' and g == 'h'");
  EXPECT_THROW(on_linux("python_version <"), Error);
  EXPECT_THROW(on_linux(std::string(1000, '(')), Error);
}

TEST(Toml, ReadsAScriptsMetadataAndNamesTheScriptsLine) {
  EXPECT_EQ(script_metadata("#!/bin/x\n# /// script\n# a = [1]\n#\n# b = 2024-01-02\n# ///\n# c\n", "s.py"),
            Json::parse(R"({"a": [1], "b": "2024-01-02"})"));
  EXPECT_FALSE(script_metadata("import os\n", "s.py"));
  EXPECT_THAT([] { script_metadata("\n# /// script\n# a = = 1\n# ///\n", "s.py"); },
              ThrowsMessage<Error>(HasSubstr("s.py:3: ")));
  EXPECT_THAT([] { script_metadata("# /// script\n# a = 1\n", "s.py"); },
              ThrowsMessage<Error>(HasSubstr("never closed")));
  EXPECT_THROW(parse_toml("[" + join(Strings(100'000, "a"), ".") + "]", "deep.toml"), Error);
}

}  // namespace
}  // namespace reprobox::locks
