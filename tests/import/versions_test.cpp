#include "imported.hpp"

namespace reprobox::pasted {
namespace {

using testing::HasSubstr;

TEST(ImportVersions, ReadsShowVersions) {
  Imported pandas(
      "INSTALLED VERSIONS\n------------------\ncommit : 0f43\npython : 3.10.11.final.0\npython-bits : 64\nOS : Linux\n"
      "OS-release : 6.1.0-10-amd64\nmachine : aarch64\nLC_ALL : None\nLANG : de_DE.UTF-8\n\npandas : 2.1.3\n"
      "dateutil : 2.8.2\nCython : None\nlxml.etree : 4.9.3\nlibhdf5: 1.12.2\npsycopg2 : 2.9.9 (dt dec pq3)\n");
  EXPECT_EQ(pandas.specs("pip"), "pandas==2.1.3 python-dateutil==2.8.2 lxml==4.9.3 psycopg2-binary==2.9.9");
  EXPECT_EQ(pandas.specs("conda"), "python=3.10.11");
  EXPECT_EQ(pandas.settings("env"), Json({{"LANG", "de_DE.UTF-8"}}));
  EXPECT_EQ(pandas.draft.own.arch, "arm64");
  Imported sklearn(
      "System:\n    python: 3.9.7 (default, Sep 16 2021)\nexecutable: /usr/bin/python\n   machine: macOS-14.1-arm64\n\n"
      "Python dependencies:\n      sklearn: 1.3.0\n        numpy: 1.25.2\n\nBuilt with OpenMP: True\n\n"
      "threadpoolctl info:\n  num_threads: 8\n  version: 0.3.23\n");
  EXPECT_EQ(sklearn.specs("pip"), "scikit-learn==1.3.0 numpy==1.25.2");
  EXPECT_THAT(sklearn.notes(), HasSubstr("from macOS"));
}

TEST(ImportVersions, ReadsSessionInfoAlsoAsReprexPrintsIt) {
  const Strings lines{"R version 4.2.3 (2023-03-15)",
                      "Platform: x86_64-pc-linux-gnu (64-bit)",
                      "Running under: Ubuntu 22.04.2 LTS",
                      "",
                      "locale:",
                      " [1] LC_CTYPE=de_DE.UTF-8   LC_NUMERIC=C",
                      "",
                      "time zone: Europe/Vienna",
                      "",
                      "attached base packages:",
                      "[1] stats graphics",
                      "",
                      "other attached packages:",
                      "[1] data.table_1.14.8 Matrix_1.5-4",
                      "",
                      "loaded via a namespace (and not attached):",
                      "[1] compiler_4.2.3 lattice_0.21-8"};
  for (const std::string prefix : {"", "#> "}) {
    Imported it(prefix + join(lines, "\n" + prefix));
    EXPECT_EQ(it.specs("conda"), "r-base=4.2.3 r-data.table=1.14.8 r-matrix=1.5_4 r-lattice=0.21_8");
    EXPECT_EQ(it.draft.own.os, "ubuntu:22.04");
    EXPECT_EQ(it.settings("env"), Json({{"LC_CTYPE", "de_DE.UTF-8"}, {"LC_NUMERIC", "C"}, {"TZ", "Europe/Vienna"}}));
  }
}

TEST(ImportVersions, ReadsRuntimes) {
  const std::map<std::string, std::string> cases{{"openjdk version \"17.0.8\" 2023-07-18", "openjdk=17.0.8"},
                                                 {"java version \"1.8.0_292\"", "openjdk=8.0.292"},
                                                 {"$ node -v\nv20.9.0", "nodejs=20.9.0"},
                                                 {"Node.js v20.9.0", "nodejs=20.9.0"},
                                                 {"- Node version: v18.1.0", "nodejs=18.1.0"},
                                                 {"go version go1.21.3 linux/amd64", "go=1.21.3"},
                                                 {"rustc 1.73.0 (cc66ad468 2023-10-03)", "rust=1.73.0"},
                                                 {"ruby 3.0.2p107 (2021-07-07 revision 0db68f0233)", "ruby=3.0.2"},
                                                 {"$ mytool -v\nv20.9.0", ""}};
  for (const auto& [text, spec] : cases) EXPECT_EQ(Imported(text).specs("conda"), spec) << text;
}

TEST(ImportVersions, TakesPythonFromWhereverItShows) {
  for (const char* text :
       {"Python==3.9", "  File \"/v/lib/python3.9/site-packages/a.py\", line 2", "I run it on Python 3.9.",
        "Downloading a-1-cp39-cp39-manylinux1_x86_64.whl (1 kB)", "### Python version\n\n3.9",
        "Python 3.8 is too old.\n  File \"/usr/lib/python3.9/json.py\", line 2"}) {
    Imported it(std::string(text) + "\n\nsix==1.16.0\n");
    EXPECT_EQ(it.specs("conda") + " " + it.specs("pip"), "python=3.9 six==1.16.0") << text;
  }
  EXPECT_EQ(Imported("With Python 3.9.7:\n  File \"/usr/lib/python3.9/json.py\"\n").specs("conda"), "python=3.9.7");
}

TEST(ImportVersions, ReadsTheFieldsOfIssueTemplates) {
  Imported it(
      "```python\nimport matplotlib.pyplot\nfrom sklearn import svm\n```\n### Operating system\n\nUbuntu 22.04\n\n"
      "### Matplotlib Version\n\n3.8.0\n\n### Jupyter version\n\n_No response_\n\n- `scikit-learn` version: 1.3.0\n"
      "- **CUDA version**: 12.1\n### What version of Python are you using?\n\n3.12.1\n");
  EXPECT_EQ(it.specs("pip"), "matplotlib==3.8.0 scikit-learn==1.3.0");
  EXPECT_EQ(it.specs("conda"), "python=3.12.1");
  EXPECT_EQ(it.draft.own.os, "ubuntu:22.04");
  EXPECT_THAT(it.left_out(), HasSubstr("CUDA version"));
}

TEST(ImportVersions, ReadsInlineMetadata) {
  const auto script = [](const std::string& pythons) {
    return Imported("# /// script\n# requires-python = \"" + pythons +
                    "\"\n# dependencies = [\n#   \"rich[jupyter]<13\",\n# ]\n"
                    "# [tool.uv]\n# exclude-newer = \"2023-10-16T00:00:00Z\"\n# ///\nimport rich\n");
  };
  EXPECT_EQ(script(">=3.9").specs("pip"), "rich[jupyter]<13");
  EXPECT_EQ(script(">=3.9").draft.own.as_of, "2023-10-16");
  EXPECT_EQ(script(">=3.9, <3.12").specs("apt"), "python3");
  EXPECT_EQ(script(">=3.12").specs("conda"), "python>=3.12");
  EXPECT_THAT([] { Imported("\n# /// script\n# dependencies = 1\n# ///\n"); },
              testing::ThrowsMessage<Error>(HasSubstr("r.md:2: ")));
}

TEST(ImportWords, SayWhichListWorked) {
  const std::string good = "\n```\na==1.0\n```\n", bad = "\n```\na==2.0\n```\n";
  for (const std::string& text :
       {"Everything was good until I upgraded to:" + bad + "Previous versions:" + good,
        "Before:" + good + "After:" + bad, "It crashed until I went back to" + good + "Mine was" + bad,
        "See" + good + "The above works, but this fails:" + bad,
        "It worked before upgrading to" + bad + "My old environment:" + good,
        "This worked in a 1.0.\n\nNow I have" + bad, std::string("It works with `a==1.0` but not with `a==2.0`."),
        std::string("a==2.0 crashes, while a==1.0 is fine.")}) {
    Imported it(text);
    EXPECT_EQ(it.specs("pip"), "a==2.0") << text;
    EXPECT_EQ(it.good_specs("pip"), "a==1.0") << text;
  }
  Imported pythons("It works on Python 3.12 and fails on Python 3.13.\n");
  EXPECT_EQ(pythons.good_specs("conda") + " " + pythons.specs("conda"), "python=3.12 python=3.13");
  EXPECT_EQ(Imported("Theirs:" + good + "Mine fails:" + bad).specs("pip"), "a==2.0");
}

}  // namespace
}  // namespace reprobox::pasted
