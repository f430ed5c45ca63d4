#include "runner/intake/capture/owners.hpp"
#include "scene.hpp"

namespace reprobox::capture {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

class Packages : public Scene {
 protected:
  void install_python(const std::string& prefix) {
    put_and_read(prefix + "/bin/python3.12", "x", 0755);
    put_and_read(prefix + "/lib/python3.12/os.py");
    put(prefix + "/include/python3.12/patchlevel.h", "#define PY_VERSION              \"3.12.4\"\n");
  }

  void install_conda(const std::string& prefix, const std::string& name, const Strings& files) const {
    put(fmt::format("{}/conda-meta/{}.json", prefix, name),
        Json({{"name", name}, {"version", "1.0"}, {"build", "h1_0"}, {"files", files}}).dump());
  }

  // On a Python from pyenv.
  void make_venv() {
    put_and_read(".pyenv/libexec/pyenv");
    install_python(".pyenv/versions/3.12.4");
    put_and_read("project/venv/pyvenv.cfg");
    link("project/venv/bin/python", at(".pyenv/versions/3.12.4/bin/python3.12"));
    read("project/venv/bin/python");
    seen_.invocation.command = {"venv/bin/python", "t.py"};
  }

  const std::string site_ = "project/venv/lib/python3.12/site-packages";
};

TEST_F(Packages, OfDpkgAreFoundWithTheirChangedFiles) {
  put("db/status",
      fmt::format(
          "Package: tool\nStatus: install ok installed\nArchitecture: all\nVersion: 1:2.0-1\nConffiles:\n {} {}\n"
          "Description: x\n Version: prose\n\nPackage: gone\nStatus: deinstall ok config-files\nArchitecture: all\n",
          at("conf"), std::string(32, '0')));
  put("db/info/tool.list", at("conf") + "\n" + at("program") + "\n");
  put("db/info/tool.md5sums", "9dd4e461268c8034f5c8564e155c67a6  " + at("program").substr(1) + "\n");
  put("db/info/gone.list", at("left") + "\n");
  for (const char* name : {"conf", "program", "left"}) put(name);
  const Owners owners = apt_owners({at("conf"), at("program"), at("left")}, at("db"));
  ASSERT_THAT(owners, ElementsAre(Key(at("conf")), Key(at("program"))));
  EXPECT_EQ(owners.at(at("program")).spec, "tool=1:2.0-1");
  EXPECT_FALSE(owners.at(at("program")).changed);
  EXPECT_TRUE(owners.at(at("conf")).changed);
}

TEST_F(Packages, OfThisSystemArePinnedAndNotCopied) {
  if (!fs::exists("/var/lib/dpkg/status")) GTEST_SKIP() << "needs dpkg";
  seen_.activity.used = {"/bin/dash", "/etc/ld.so.cache", "/etc/hosts", "/proc/cpuinfo"};
  const Draft taken = draft();
  EXPECT_THAT(taken.document["packages"]["apt"].get<Strings>(), ElementsAre(testing::StartsWith("dash=")));
  EXPECT_THAT(taken.copies, IsEmpty());
  EXPECT_THAT(taken.unchecked, ElementsAre(HasSubstr("apt")));
}

TEST_F(Packages, InAVenvOnPyenvBecomePipOnCondasPython) {
  make_venv();
  install_wheel(site_, "Used_One", "1.2");
  install_wheel(site_, "idle", "3.0");
  put_and_read(site_ + "/Used_One/__pycache__/__init__.cpython-312.pyc");
  read(site_ + "/idle-3.0.dist-info/METADATA");
  const Draft taken = draft();
  EXPECT_EQ(taken.document["packages"], Json({{"conda", {"python=3.12.4"}}, {"pip", {"used-one==1.2"}}}));
  EXPECT_EQ(taken.document["command"], Json({"/opt/conda/bin/python", "t.py"}));
  EXPECT_THAT(taken.copies, IsEmpty());
  EXPECT_FALSE(taken.document.contains("files"));
}

TEST_F(Packages, ThatContradictEachOtherAreInstalledAsTheyAre) {
  make_venv();
  install_wheel(site_, "web", "2.2", "Requires-Dist: core (<3,>=2.2)\r\n");
  install_wheel(site_, "core", "3.1");
  read(site_ + "/web/__init__.py");
  read(site_ + "/core/__init__.py");
  EXPECT_EQ(draft().document["packages"]["pip"], Json({"core==3.1", "web==2.2", "--no-deps"}));
}

TEST_F(Packages, FromAFolderOrEditedSinceAreCopied) {
  make_venv();
  install_wheel(site_, "mine", "0.1");
  put(site_ + "/mine-0.1.dist-info/direct_url.json");
  read(site_ + "/mine/__init__.py");
  put_and_read(site_ + "/editable.pth", at("project/src") + "\n");
  install_wheel(site_, "patched", "1.0");
  put_and_read(site_ + "/patched/__init__.py", "edited");
  const Draft taken = draft();
  const std::string inside = "/opt/conda/lib/python3.12/site-packages/";
  EXPECT_EQ(taken.document["packages"]["pip"], Json({"patched==1.0"}));
  EXPECT_THAT(taken.copies, ElementsAre(Key(inside + "editable.pth"), Key(inside + "mine/__init__.py"),
                                        Key(inside + "patched/__init__.py")));
  EXPECT_EQ(taken.copies.at(inside + "editable.pth").content, "/work/src\n");
}

TEST_F(Packages, OfAVenvThatAScriptNamesStayReachable) {
  make_venv();
  put_and_read("project/run.sh", "venv/bin/python t.py\n");
  EXPECT_EQ(draft().document["files"]["/work/venv/bin"]["link"], "/opt/conda/bin");
}

TEST_F(Packages, OfTheBusiestCondaEnvironmentArePinnedByBuild) {
  const std::string prefix = "miniforge/envs/runner";
  install_conda("miniforge", "conda", {"bin/conda"});
  put_and_read("miniforge/bin/conda");
  install_python(prefix);
  install_conda(prefix, "python", {"bin/python3.12", "lib/python3.12/os.py"});
  install_conda(prefix, "idle", {"lib/libidle.so"});
  install_conda(prefix, "stale", {"lib/python3.12/site-packages/stale/__init__.py"});
  install_wheel(prefix + "/lib/python3.12/site-packages", "stale", "2.0");
  read(prefix + "/lib/python3.12/site-packages/stale/__init__.py");
  seen_.invocation.variables["LD_LIBRARY_PATH"] = at(prefix + "/lib");
  seen_.invocation.variables["PATH"] = at(prefix + "/bin") + ":/usr/bin";
  const Draft taken = draft();
  EXPECT_EQ(taken.document["packages"], Json({{"conda", {"python=1.0=h1_0"}}, {"pip", {"stale==2.0"}}}));
  EXPECT_EQ(taken.document["env"], Json({{"LD_LIBRARY_PATH", "/opt/conda/lib"}}));
  EXPECT_THAT(taken.not_carried, Contains(HasSubstr("miniforge/bin/conda")));
}

TEST_F(Packages, AreAllOfTheVenvWithoutATrace) {
  make_venv();
  install_wheel(site_, "maybe", "1.0");
  install_wheel(site_, "pip", "24.0");
  seen_.traced = false;
  EXPECT_EQ(draft().document["packages"]["pip"], Json({"maybe==1.0"}));
}

}  // namespace
}  // namespace reprobox::capture
