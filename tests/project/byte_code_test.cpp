// Byte code in a project's trials, with this machine's Python and hand-made layers.
#include "images/client/client.hpp"
#include "images/pins/host_system.hpp"
#include "runner/trial/executor/installation.hpp"
#include "runner/trial/executor/resources.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

class ByteCodeOfTrials : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(python)) GTEST_SKIP() << "Python is not installed";
    if (resources.launcher().throw_away() != sandbox::ThrowAway::overlays) GTEST_SKIP() << "needs namespaces";
    const fs::path real = fs::canonical(python);
    site = fs::path("lib") / real.filename() / "site-packages";
    write_file(environment_in("venv") / "pyvenv.cfg", "home = /usr/bin\n");
    fs::create_directories(environment_in("venv") / "bin");
    fs::create_symlink(real, environment_in("venv") / "bin/python");
  }

  fs::path environment_in(const std::string& layer) const {
    return (home.path() / layer).native() + std::string(images::venv_prefix);
  }

  // All agree in size and time, so Python would take one's byte code for another's.
  void add_module(const fs::path& environment, char value) const {
    const fs::path file = environment / site / "shared/part.py";
    write_file(file, fmt::format("VALUE = '{}'\n", value));
    fs::last_write_time(file, moment);
  }

  // The module's value, and whether it had byte code.
  std::string trial(Installations& installations, const Strings& layers, const fs::path& more = {}) {
    images::Image image{.layers = {home.path() / "venv"}};
    image.variables["VIRTUAL_ENV"] = images::venv_prefix;
    for (const std::string& layer : layers) image.layers.push_back(home.path() / layer);
    sandbox::Spec spec{.command = {prefix_of(image) / "bin/python", "-B", "-c",
                                   "import os, shared.part as m; print(m.VALUE, os.path.exists(m.__cached__))"},
                       .folder = home.path(),
                       .mode = sandbox::Mode::throw_away};
    installations.show(image, more, spec);
    const sandbox::Outcome outcome = resources.launcher().run(spec);
    return trim(outcome.error + outcome.err + outcome.out);
  }

  const fs::path python = "/usr/bin/python3";
  const fs::file_time_type moment = fs::file_time_type::clock::now();
  const TemporaryFolder home{lasting_home()};
  Resources resources{images::Store(home.path() / "store"), {}, true};
  fs::path site;
};

TEST_F(ByteCodeOfTrials, ServesLaterTrialsOtherReleasesAndLaterCommands) {
  add_module(environment_in("old"), 'a');
  add_module(environment_in("new"), 'b');
  Installations installations(resources.builder().context(), home.path());
  EXPECT_EQ(trial(installations, {"old"}), "a False");
  EXPECT_EQ(trial(installations, {"old"}), "a True");
  EXPECT_EQ(trial(installations, {"new"}), "b True");
  Installations later(resources.builder().context(), home.path());
  EXPECT_EQ(trial(later, {"old"}), "a True");
}

TEST_F(ByteCodeOfTrials, IsNeverThatOfAHiddenSource) {
  add_module(environment_in("low"), 'a');
  add_module(environment_in("high"), 'b');
  add_module(home.path() / "own", 'c');
  Installations installations(resources.builder().context(), home.path());
  trial(installations, {"low"});
  ASSERT_EQ(trial(installations, {"low"}), "a True");
  // Another module makes a trial need the low layer's byte code too.
  write_file(environment_in("low") / site / "shared/__init__.py", "");
  trial(installations, {"low"});
  EXPECT_EQ(trial(installations, {"low", "high"}), "b True");
  EXPECT_EQ(trial(installations, {"high", "low"}), "a True");
  EXPECT_EQ(trial(installations, {"low"}, home.path() / "own"), "c False");
}

}  // namespace
}  // namespace reprobox::tests
