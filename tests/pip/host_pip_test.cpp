// The host's pip is used through names that it does not promise to keep, so both ends of the range are tried.
#include "pip_fixture.hpp"

namespace reprobox::images {
namespace {

using testing::ElementsAre;

class WithHostPip : public PipOnIndex, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (!tests::have_program("pip3")) GTEST_SKIP() << "pip is not installed";
    beneath().image();
    tests::shell(python.path(), fmt::format("python3 -m venv --without-pip . && pip3 install --quiet --no-compile "
                                            "--target lib/python3*/site-packages {}",
                                            shell_word(GetParam())));
    if (tests::shell(python.path(), "bin/python3 -m pip --version >/dev/null 2>&1 || echo broken") == "broken\n") {
      GTEST_SKIP() << GetParam() << " does not run on this machine's Python";
    }
    PipOnIndex::SetUp();
    configure("PATH", (python.path() / "bin").native() + ":/usr/bin:/bin");
  }

  TemporaryFolder python;
};

TEST_P(WithHostPip, GivesTheSameLock) {
  const Packages packages = resolve({"legacy", "either", "comma", "rebuilt", "wrapper", "made"}, "2021-06-01");
  Strings lines;
  for (const Package& package : packages) lines.push_back(trim(package.file + " " + join(package.depends, " ")));
  EXPECT_THAT(
      lines, ElementsAre("app-1.0-py3-none-any.whl base>=1", "base-1.10-py3-none-any.whl", "comma-1.0-py3-none-any.whl",
                         "either-1.0-py3-none-any.whl base", "legacy-1.0-py3-none-any.whl base tool>=0.5",
                         "made-1.0.tar", "rebuilt-1.0-10-py3-none-any.whl", "tool-1.0-py3-none-any.whl",
                         "wrapper-1.0-py3-none-any.whl app==1.0 tool"));
  EXPECT_THAT(tests::error_of([&] {
                resolve({"app==2.0", "base==1.0"});
              }).what(),
              testing::HasSubstr("app 2.0 needs base>=2"));
  EXPECT_EQ(chosen({"modern==1.0"}, "2021-01-01"), "base=1.10 maker=2.0 modern=1.0");

  // The login comes from a keyring, and nobody is asked for one that it lacks.
  configure("PIP_INDEX_URL", fmt::format("http://ann@{}/private", host));
  EXPECT_THAT(tests::error_of([&] { resolve({"tool"}); }).what(), testing::HasSubstr("401"));
  write_file(trim(tests::shell(python.path(), "echo $PWD/lib/python3*/site-packages")) + "/keyring.py",
             "def get_password(url, user):\n    return 'hunter2'\n");
  configure("PIP_INDEX_URL", fmt::format("http://ann@{}/private", host));
  EXPECT_EQ(chosen({"tool"}), "tool=1.0");
}

INSTANTIATE_TEST_SUITE_P(OldestAndNewest, WithHostPip, testing::Values("pip==21.2.1", "pip"));

}  // namespace
}  // namespace reprobox::images
