#include "imported.hpp"

namespace reprobox::pasted {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(ImportConda, ReadsATableWithPipRowsAndOtherChannels) {
  Imported it(R"(# packages in environment at /home/ann/envs/x:
#
# Name          Version   Build            Channel
_openmp_mutex   4.5       2_gnu            conda-forge
blas            1.0       mkl
mine            0.1       dev_0            <develop>
samtools        1.19      h50ea8bc_0       bioconda
tqdm            4.66.1    pypi_0           pypi
tzdata          2024a     h0c530f3_0       conda-forge
)");
  EXPECT_EQ(it.specs("conda"), "_openmp_mutex=4.5=2_gnu blas=1.0=mkl samtools=1.19=h50ea8bc_0 tzdata=2024a=h0c530f3_0");
  EXPECT_EQ(it.specs("pip"), "tqdm==4.66.1");
  EXPECT_EQ(it.read(), "r.md:1-9  conda list: 4 conda packages, 1 pip package");
  EXPECT_THAT(it.left_out(), HasSubstr("r.md:6  an editable install"));
  EXPECT_THAT(it.notes(), AllOf(HasSubstr("channel bioconda"), HasSubstr("channel defaults")));
}

TEST(ImportConda, ReadsMicromambaAndRowsWithoutAHeading) {
  EXPECT_EQ(Imported("  Name  Version  Build  Channel\n───────────────────────\n  zlib  1.3  0  conda-forge\n")
                .specs("conda"),
            "zlib=1.3=0");
  EXPECT_EQ(Imported("I have\n[conda] numpy 1.26.4 py311h64a7726_0 conda-forge\nVersion 2 works fine").specs("conda"),
            "numpy=1.26.4=py311h64a7726_0");
}

TEST(ImportConda, ReadsExportAndExplicitLists) {
  Imported exported("# platform: linux-aarch64\nzlib=1.3=h1_0\nsix=1.16.0=pypi_0\n");
  EXPECT_EQ(exported.specs("conda") + " " + exported.specs("pip"), "zlib=1.3=h1_0 six==1.16.0");
  EXPECT_EQ(exported.draft.own.arch, "arm64");
  EXPECT_EQ(Imported("@EXPLICIT\nhttps://example.invalid/conda-forge/linux-64/x264-1%21164-h1_2.tar.bz2#0a1b\n"
                     "https://example.invalid/conda-forge/noarch/absl-py-2.1.0-pyh1_0.conda\n")
                .specs("conda"),
            "x264=1!164=h1_2 absl-py=2.1.0=pyh1_0");
}

TEST(ImportConda, TakesOnlyThePlatformFromCondaInfo) {
  Imported it("  virtual packages : __unix=0=0\n      __glibc=2.35=0\n  platform : linux-aarch64\n");
  EXPECT_EQ(it.specs("conda"), "");
  EXPECT_EQ(it.draft.own.arch, "arm64");
}

TEST(ImportConda, ReadsAPipListOnOneLine) {
  for (const std::string list :
       {" [python=3.11, {pip: [six==1.16.0, 'idna>=3']}, zlib]", " [python=3.11, zlib, pip: [six==1.16.0, idna>=3]]",
        "\n  - python=3.11\n  - pip: [six==1.16.0, idna>=3]\n  - zlib"}) {
    Imported it("dependencies:" + list + "\n");
    EXPECT_EQ(it.specs("conda"), "python=3.11 zlib") << list;
    EXPECT_THAT(split(it.specs("pip")), testing::UnorderedElementsAre("six==1.16.0", "idna>=3")) << list;
  }
}

TEST(ImportConda, ReadsAnEnvironmentFile) {
  Imported it(R"(name: x
channels: [conda-forge]
dependencies:
  - python=3.11  # why
  - pip:
      - Flask>=2
      - -e .
  - "numpy >=1.24"
  - conda-forge::zlib=1.3=h1_0
variables:
  OMP_NUM_THREADS: "1"

Steps:
- install
)");
  EXPECT_EQ(it.specs("conda"), "python=3.11 numpy >=1.24 zlib=1.3=h1_0");
  EXPECT_EQ(it.specs("pip"), "Flask>=2");
  EXPECT_EQ(it.settings("env"), Json({{"OMP_NUM_THREADS", "1"}}));
  EXPECT_EQ(Imported("dependencies: [python=3.9, 'a>1,<2']").specs("conda"), "python=3.9 a>1,<2");
}

TEST(ImportConda, SaysThatATopLevelPipListIsLeftOut) {
  for (const std::string list : {"\n  - six==1.16.0\n", " [six==1.16.0]\n"}) {
    Imported it("```yaml\ndependencies:\n  - python=3.11\npip:" + list + "```\n");
    EXPECT_EQ(it.specs("conda") + it.specs("pip"), "python=3.11");
    EXPECT_THAT(it.left_out(), AllOf(HasSubstr("conda ignores a `pip` list"), HasSubstr("six==1.16.0")));
  }
}

TEST(ImportShell, DropsTheCommentsOfADotEnvFileButNothingThatEnvPrinted) {
  EXPECT_EQ(
      Imported("DEBUG=true # dev only\nA=\"x # y\" # z\nB=#fff\nC= # none # yet\nexport D=1\t# one\n").settings("env"),
      Json({{"DEBUG", "true"}, {"A", "x # y"}, {"B", "#fff"}, {"C", ""}, {"D", "1"}}));
  EXPECT_EQ(Imported("DEBUG=true # dev only").settings("env"), Json({{"DEBUG", "true"}}));
  EXPECT_EQ(Imported("$ env\nTITLE=issue #5\n").settings("env"), Json({{"TITLE", "issue #5"}}));
}

TEST(ImportPip, RefusesMorePinsThanTheLimit) {
  std::string pins;
  for (int i = 0; i <= 10'000; ++i) pins += fmt::format("p{}==1.0\n", i);
  EXPECT_THAT(
      [&] {
        read_texts({{"r.md", pins}});
      },
      testing::ThrowsMessage<Error>(HasSubstr("r.md:10001: more than the limit of 10000")));
}

TEST(ImportPip, ReadsAFreezeAndNamesWhatCannotBeInstalled) {
  Imported it(
      "PyYAML==6.0\npytz==2024\n-e git+https://example.invalid/a#egg=a\nb @ file:///croot/b_1/work\n"
      "c @ git+https://example.invalid/c\nd @ https://example.invalid/d-1-py3-none-any.whl\ntorch==2.1.0+cpu\n");
  EXPECT_EQ(it.specs("pip"),
            "PyYAML==6.0 pytz==2024 d @ https://example.invalid/d-1-py3-none-any.whl torch==2.1.0+cpu");
  EXPECT_THAT(it.left_out(), AllOf(HasSubstr("r.md:3  an editable"), HasSubstr("r.md:4  installed by conda"),
                                   HasSubstr("r.md:5  installed from a repository")));
  EXPECT_THAT(it.notes(), HasSubstr("--allow network"));
}

TEST(ImportPip, ReadsAListInItsShapes) {
  for (const char* text :
       {("Package Version Editable project location\n--- ---\na 1.0\nme 0.1 /src/me\nb   2.0\nc 3.0\n"
         "\n[notice] A new release of pip is available: 23.0 -> 24.0\n"),
        "(venv) ann@box:~/x$ pip list | tail -3\na 1.0\nb 2.0\nc 3.0\n", "a    1.0\nb    2.0\nc    3.0\n",
        "| Package | Version |\n|---|---|\n| a | 1.0 |\n| `b` | 2.0 |\n| c | 3.0 |\n", "a (1.0)\nb (2.0)\nc (3.0)\n",
        "- a==1.0\n- `b==2.0`\n[pip3] c==3.0\n"}) {
    EXPECT_EQ(Imported(text).specs("pip"), "a==1.0 b==2.0 c==3.0") << text;
  }
}

TEST(ImportApt, ReadsDpkgEvenWrapped) {
  Imported it(R"(||/ Name           Version      Architecture Description
+++-==============-===============-============-=====
ii  libc6:amd64    2.36-9+deb12u4  amd64        GNU C Library: Shared
libraries
ii  libc6:i386     2.36-9+deb12u4  i386         GNU C Library
rc  old            1.0             amd64        gone
hi  g++            4:12.2
.0-3 amd64 compiler
ii  tzdata
    2024a-0+deb12u1 all time zones
ii  zlib1g:amd64   1:1.2.1
)");
  EXPECT_EQ(it.specs("apt"), "libc6=2.36-9+deb12u4 g++=4:12.2.0-3 tzdata=2024a-0+deb12u1");
  EXPECT_THAT(it.left_out(), AllOf(HasSubstr("r.md:5  a package for another"), HasSubstr("r.md:6  not installed"),
                                   HasSubstr("r.md:11  cut short")));
}

TEST(ImportApt, PinsNothingThatAnOldDpkgCutShort) {
  Imported it(
      "+++-==============-============-============-====\nii  libgoogle-perf 2.5-2 amd64 x\n"
      "ii  libc6:amd64    2.27-3ubuntu amd64 x\nii  sed 4.4-2 amd64 x\n");
  EXPECT_EQ(it.specs("apt"), "libc6 sed=4.4-2");
  EXPECT_THAT(it.left_out(), HasSubstr("dpkg -l | cat"));
}

TEST(ImportApt, ReadsAptListAndTakesTheOsFromItsSuites) {
  Imported it(
      "Listing... Done\nbash/noble-updates,now 5.2-2 arm64 [installiert]\n"
      "tar/now 1.35 arm64 [installed,upgradable to: 1.36]\nvim/noble 9.1 arm64\nx1/now 1 all [residual-config]\n");
  EXPECT_EQ(it.specs("apt"), "bash=5.2-2 tar=1.35");
  EXPECT_EQ(it.draft.own.os + " " + it.draft.own.arch, "ubuntu:24.04 arm64");
}

TEST(ImportShell, ReadsVariablesButNotCommandsOrCode) {
  Imported it(
      "Run\nDEBUG=1 ./app --fast\n```python\nSIZE=100\nSTEP=2\n```\n$ env\nPATH=/home/ann/bin\nno_proxy=a b\nEMPTY=\n"
      "BASH_FUNC_f%%=() {  x\n y=1\n}\nCONDA_PREFIX=/home/ann/x\nLD_PRELOAD=/home/ann/x/lib/a.so\nNAME=box\n");
  EXPECT_EQ(it.settings("env"),
            Json({{"no_proxy", "a b"}, {"EMPTY", ""}, {"LD_PRELOAD", "/opt/conda/lib/a.so"}, {"NAME", "box"}}));
  EXPECT_THAT(it.left_out(), HasSubstr("PATH, CONDA_PREFIX"));
}

TEST(ImportShell, UnquotesExportedVariables) {
  Imported it("declare -x A=\"say \\\"\\$x\\\"\"\ndeclare -x B=\"one\ntwo\"\nexport C='it'\\''s'\nexport D=$D:/x\n");
  EXPECT_EQ(it.settings("env"), Json({{"A", "say \"$x\""}, {"B", "one\ntwo"}, {"C", "it's"}}));
  EXPECT_THAT(it.left_out(), HasSubstr("r.md:5  its value needs a shell"));
}

TEST(ImportShell, ReadsTheLimitsOfEachShell) {
  const Json limits{{"stack", "16M"}, {"nofile", "256"}, {"file_size", "1M"}, {"address_space", "2G"}};
  for (const char* text :
       {"$ ulimit -s\n16384\n$ ulimit -n\n256\n$ ulimit -v\n2097152\nfile size (blocks, -f) 1024\n",
        "core file size (blocks, -c) 0\nfile size   (blocks, -f) 1024\nopen files   (-n) 256\n"
        "stack size   (kbytes, -s) 16384\nmax user processes (-u) 63000\nvirtual memory (kbytes, -v) 2097152\n",
        "-f: file size (blocks)  2048\n-s: stack size (kbytes)  16384\n-n: file descriptors  256\n"
        "-v: address space (kbytes)  2097152\n-N 15:  unlimited\n",
        "file(blocks) 2048\nstack(kbytes) 16384\nlocked memory(kbytes) 64\nnofiles 256\nvmemory(kbytes) 2097152\n"}) {
    EXPECT_EQ(Imported(text).settings("limits"), limits) << text;
  }
}

TEST(ImportSystem, ReadsTheOs) {
  for (const char* text :
       {"NAME=\"Ubuntu\"\nVERSION_ID=\"20.04\"\nID=ubuntu\n", "Ubuntu 20.04.6 LTS",
        "Distributor ID:\tUbuntu\nRelease:\t20.04\n", "- **OS (e.g. Ubuntu 16.04):** Linux Ubuntu 20.04",
        "NAME=\"Linux Mint\"\nPRETTY_NAME=\"Linux Mint 20\"\nUBUNTU_CODENAME=focal\n"}) {
    Imported it(text);
    EXPECT_EQ(it.draft.own.os, "ubuntu:20.04") << text;
    EXPECT_EQ(it.settings("env"), Json::object());
  }
  EXPECT_EQ(Imported("PRETTY_NAME=\"Debian GNU/Linux 13 (trixie)\"").draft.own.os, "debian:trixie");
  EXPECT_EQ(Imported("My friend has Ubuntu 20.04, I think.").draft.own.os, "debian:bookworm");
  EXPECT_THAT(Imported("PRETTY_NAME=\"Fedora Linux 40\"").notes(), HasSubstr("from Fedora Linux 40, but"));
}

TEST(ImportSystem, TakesPythonFromTheOsOnlyWhereItIsThatVersion) {
  EXPECT_EQ(Imported("Ubuntu 22.04\nPython 3.10.12").specs("apt"), "python3");
  EXPECT_EQ(Imported("Ubuntu 22.04\nPython 3.10.1").specs("conda"), "python=3.10.1");
  EXPECT_EQ(Imported("Python 3.9.1\npython=3.12.1=h1_0").specs("conda"), "python=3.12.1=h1_0");
  EXPECT_THAT(Imported("python version : 3.9.1.final.0").specs("conda"), Not(HasSubstr("3.9")));
}

}  // namespace
}  // namespace reprobox::pasted
