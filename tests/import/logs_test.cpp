#include "imported.hpp"
#include "runner/intake/import/package_list.hpp"

namespace reprobox::pasted {
namespace {

using testing::HasSubstr;

std::string logged(const std::string& text, const std::string& manager = "pip") {
  return join(read_package_list("ci.log", text).specs[manager], " ");
}

TEST(ImportLog, ReadsAJobOfGitHubActions) {
  const Strings lines{"##[group]Operating System",
                      "Ubuntu",
                      "22.04.4",
                      "LTS",
                      "##[endgroup]",
                      "Successfully set up CPython (3.10.13)",
                      "Requirement already satisfied: pip in /opt/x/lib/python3.10/site-packages (23.0.1)",
                      "  Successfully uninstalled pip-23.0.1",
                      "Successfully installed pip-24.0",
                      "All checks passed",
                      "Successfully installed python-dateutil-2.9.0.post0 six-1.16.0",
                      "1 failed",
                      "Requirement already satisfied: idna<4,>=2.5 in ./v (from requests) (3.6)"};
  for (const std::string prefix : {"2024-03-05T09:12:01.1000000Z ", "test (3.10)\tRun pip\t2024-03-05T09:12:01.1Z "}) {
    Imported it(prefix + join(lines, "\r\n" + prefix));
    EXPECT_EQ(it.specs("pip"), "pip==24.0 python-dateutil==2.9.0.post0 six==1.16.0 idna==3.6");
    EXPECT_EQ(it.specs("conda"), "python=3.10.13");
    EXPECT_EQ(it.draft.own.os, "ubuntu:22.04");
    EXPECT_FALSE(it.draft.baseline);
  }
}

TEST(ImportLog, KeepsWhatTheLastInstallLeft) {
  EXPECT_EQ(logged("Successfully installed a-1.0 b-1.0 c-1.0\nSuccessfully uninstalled a-1.0\n"
                   "Successfully installed a-2.0\nSuccessfully uninstalled c-1.0\n"),
            "b==1.0 a==2.0");
  EXPECT_EQ(logged("Installing build dependencies: started\nSuccessfully installed cython-3.0\n"
                   "Installing build dependencies: finished with status 'done'\nSuccessfully installed a-1.0\n"),
            "a==1.0");
  EXPECT_EQ(logged("Successfully installed a-1.0 b-1.0\n$ pip freeze\na==1.1\n"), "a==1.1 b==1.0");
  EXPECT_EQ(logged("platform linux -- Python 3.9.1, pytest-8.0.0, pluggy-1.4.0\nI use six==1.0\n"), "");
}

TEST(ImportLog, ReadsOtherInstallers) {
  EXPECT_EQ(logged("Installed 2 packages in 2ms\n + a==1.0\n + me==0.1 (from file:///w)\n"), "a==1.0");
  EXPECT_EQ(logged("  - Installing a (1.0)\n  \u2022 Updating b (1.0 -> 2.0)\n  \u2714 Install c 3.0 successful\n"),
            "a==1.0 b==2.0 c==3.0");
  EXPECT_EQ(logged("py39: a==1.0,me @ file:///w,b==2.0\n"), "a==1.0 b==2.0");
  const std::string conda =
      "  python   conda-forge/linux-64::python-3.11.4-hab_0_cpython\n  zlib   1.2-h1_0 --> 1.3-h2_0\n"
      "  + ca-certificates   2024.2.2  hbc_0  conda-forge/linux-64   155kB\n";
  EXPECT_EQ(logged(conda, "conda"), "python=3.11.4=hab_0_cpython zlib=1.3=h2_0 ca-certificates=2024.2.2=hbc_0");
  EXPECT_EQ(read_package_list("ci.log", conda).python, "3.11.4");
  EXPECT_EQ(logged("Setting up libjq1:amd64 (1.6-2.1) ...\n", "apt"), "libjq1=1.6-2.1");
}

TEST(ImportLog, AnUpgradeGivesBothSides) {
  for (const char* text : {"Installed 1 package in 2ms\n - a==1.0\n + a==2.0\n", "```diff\n-a==1.0\n+a==2.0\n```\n",
                           "Updated a v1.0 -> v2.0\n", "Successfully uninstalled a-1.0\nSuccessfully installed a-2.0\n",
                           "This fixed it:\n```\n - a==2.0\n + a==1.0\n```\n"}) {
    Imported it(text);
    EXPECT_EQ(it.specs("pip"), "a==2.0") << text;
    EXPECT_EQ(it.good_specs("pip"), "a==1.0") << text;
  }
  EXPECT_EQ(Imported("I have:\n- a==1.0\n- b==2.0\n").specs("pip"), "a==1.0 b==2.0");
}

TEST(ImportLog, NeverBlendsTheLogsOfTwoJobs) {
  Imported it({{"1.log", "Successfully installed a-1.0\n"}, {"2.log", "Successfully installed a-2.0 b-1.0\n"}});
  EXPECT_EQ(it.specs("pip"), "a==1.0");
  EXPECT_THAT(it.left_out(), HasSubstr("2.log:1  a second list"));
}

}  // namespace
}  // namespace reprobox::pasted
