// Every script here changes only files that the test has made, so a broken mode harms nothing.
#include <grp.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <map>
#include <tuple>

#include "fixture.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/confine/capabilities.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/mounts.hpp"

namespace reprobox::sandbox {
namespace {

enum class Who { this_user, plain_user, root_without_mounts, root_of_a_namespace, no_namespaces };

constexpr uid_t plain_uid = 54321;
constexpr gid_t shared_gid = 54322;

void refuse_namespaces() { make_calls_fail({{"unshare", "EPERM"}}); }

std::map<std::string, std::string> snapshot(const fs::path& folder) {
  std::map<std::string, std::string> entries;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    struct stat status {};
    ::lstat(entry.path().c_str(), &status);
    if (S_ISDIR(status.st_mode)) status.st_ctim = {};  // a copy's /dev/shm is the real one
    entries[entry.path()] =
        fmt::format("{:o} {} {}.{} {}", status.st_mode, status.st_uid, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                    S_ISREG(status.st_mode) ? sha256(read_file(entry.path())) : "");
  }
  return entries;
}

class ThrownAway : public Sandbox, public testing::WithParamInterface<Who> {
 protected:
  void SetUp() override {
    const bool needs_root = GetParam() == Who::plain_user || GetParam() == Who::root_without_mounts;
    if (needs_root && !is_real_root()) GTEST_SKIP() << "only root can become another user";
    if (in_copy() && ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 2) {
      GTEST_SKIP() << "this kernel has no Landlock that lets files move";
    }
    for (const char* name : {"work/notes", "work/build/deep/a.o", "home/.rc", "beside/notes"}) {
      write_file(mine / name, "mine\n", 0644, Durability::cache);
    }
    spec = {.variables = {fmt::format("PATH=/usr/bin:/bin:{}/bin", spec.layers[0]), "HOME=" + (mine / "home").native(),
                          "PWD=" + work.native(), "BESIDE=" + (mine / "beside").native()},
            .folder = work,
            .mode = Mode::throw_away};
  }

  static bool in_copy() { return GetParam() == Who::no_namespaces; }

  // `stage` may mount. Fails the test if the script changes a real file.
  Outcome run_here(const std::string& script, const std::function<void()>& stage = {}) {
    const Json result = Child([&] {
                          if (stage && !is_real_root()) enter_own_namespaces();
                          if (stage) mount_privately(stage);
                          become();
                          const auto before = snapshot(mine);
                          const Outcome outcome = run(script);
                          return Json{outcome, before, snapshot(mine), launcher.throw_away()};
                        }).result();
    EXPECT_EQ(result.at(1), result.at(2));
    EXPECT_EQ(result.at(3), in_copy() ? ThrowAway::copy : ThrowAway::overlays);
    return result.at(0);
  }

  std::string output_here(const std::string& script, const std::function<void()>& stage = {}) {
    const Outcome outcome = run_here(script, stage);
    EXPECT_EQ(outcome.kind, Kind::pass) << outcome.error << outcome.err;
    return outcome.out;
  }

  const fs::path mine = fs::canonical(folder("mine"));
  const fs::path work = mine / "work";
  gid_t files_group = plain_uid;

 private:
  static void mount_privately(const std::function<void()>& stage) {
    check(::unshare(CLONE_NEWNS), "make a mount namespace");
    check(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make the mounts private");
    stage();
  }

  void give_files_away() const {
    fs::permissions(scratch.path(), fs::perms(0755));
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(mine)) {
      std::ignore = ::lchown(entry.path().c_str(), plain_uid, files_group);
    }
  }

  void become() const {
    if (GetParam() == Who::no_namespaces) refuse_namespaces();
    if (GetParam() == Who::root_of_a_namespace) {
      enter_own_namespaces();
    } else if (GetParam() == Who::root_without_mounts) {
      give_files_away();
      const std::vector<int> as_in_docker{CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER, CAP_SETGID, CAP_SETUID, CAP_SETFCAP};
      bound_capabilities(as_in_docker);
      drop_capabilities(as_in_docker);
    } else if (GetParam() == Who::plain_user) {
      give_files_away();
      check(::setgroups(1, &shared_gid) | ::setgid(plain_uid) | ::setuid(plain_uid), "become a plain user");
      check(::prctl(PR_SET_DUMPABLE, 1), "own /proc/self");
    }
  }
};

std::string name_of_case(const testing::TestParamInfo<Who>& test) {
  return Strings{"this_user", "plain_user", "root_without_mounts", "root_of_a_namespace", "no_namespaces"}[test.index];
}

INSTANTIATE_TEST_SUITE_P(, ThrownAway,
                         testing::Values(Who::this_user, Who::plain_user, Who::root_without_mounts,
                                         Who::root_of_a_namespace, Who::no_namespaces),
                         name_of_case);

TEST_P(ThrownAway, WritesInTheFolderWorkAndVanish) {
  EXPECT_EQ(output_here("cat notes; echo more >>notes; cat \"$PWD/notes\"; chmod 600 notes; touch -d 2001-01-01 notes; "
                        "attempt rename notes build/notes; rm -rf build; mkdir build; ls; pwd; cat ../beside/notes"),
            fmt::format("mine\nmine\nmore\nok\nbuild\n{}\nmine\n", work.native()));
}

TEST_P(ThrownAway, NoKindOfWriteReachesOtherFiles) {
  const std::string script =
      "cd \"$BESIDE\"; set +e; chmod 0 notes; chown \"$(id -u)\" notes; touch notes; ln -s \"$BESIDE/notes\" "
      "\"$OLDPWD/link\"; chmod 600 \"$OLDPWD/link\"; ln notes \"$OLDPWD/hard\" && echo x >\"$OLDPWD/hard\"; "
      "for way in truncate open-to-truncate setxattr fchmod; do attempt $way notes; done; "
      "echo x >>notes; mv notes other; mkdir new; mkfifo pipe; rm -rf ../home/.rc ../beside/*; echo ended";
  EXPECT_THAT(output_here(script),
              testing::EndsWith(in_copy() ? "EACCES\nEACCES\nEACCES\nEACCES\nended\n" : "ended\n"));
}

TEST_P(ThrownAway, TheUsualPlacesCanBeWritten) {
  const std::string name = scratch.path().filename().native() + "-left";
  const std::string places = in_copy() ? "$TMPDIR /dev/shm" : "$HOME /tmp /var/tmp /dev/shm";
  EXPECT_EQ(output_here(fmt::format("for place in {0}; do echo x >$place/{1}; test -s $place/{1}; done; "
                                    "rm \"$(mktemp)\"; attempt semaphore /{1}",
                                    places, name)),
            "ok\n");
  for (const fs::path place : {"/tmp", "/var/tmp", "/dev/shm"}) EXPECT_FALSE(fs::exists(place / name)) << place;
}

TEST_P(ThrownAway, TheUsersSharedMemoryAndDeviceFolderStay) {
  const auto stage = [&] {
    bind_tree(mine / "beside", "/dev/shm", 0);
    bind_tree(mine / "home", "/dev/pts", 0);
  };
  output_here(
      "set +e; echo x >/dev/shm/notes; mv /dev/shm/notes /dev/shm/b; rm -f /dev/shm/notes; "
      "echo x >/dev/shm/b; mv /dev/shm/b /dev/shm/notes; rm /dev/pts/.rc; true",
      stage);
}

TEST_P(ThrownAway, TheUserDevicesProcessesAndSocketsAreTheHosts) {
  const Fd server(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  (mine / "beside/socket").native().copy(address.sun_path, sizeof address.sun_path - 1);
  check(::bind(server.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) | ::listen(server.get(), 4),
        "listen");
  const uid_t uid = GetParam() == Who::plain_user            ? plain_uid
                    : GetParam() == Who::root_of_a_namespace ? 0
                                                             : ::geteuid();
  EXPECT_EQ(output_here(fmt::format("id -u; attempt connect $BESIDE/socket; test -d /proc/{}; test -d /sys/class/mem; "
                                    "head -c 1 /dev/urandom >/dev/null; : <>/dev/ptmx; readlink /proc/self/ns/net; "
                                    "echo out >/dev/stdout",
                                    ::getpid())),
            fmt::format("{}\nok\n{}\nout\n", uid, fs::read_symlink("/proc/self/ns/net").native()));
}

TEST_P(ThrownAway, NestedMountsAreShownAndKept) {
  const auto stage = [&] {
    for (const char* name : {"data", "data/with space"}) {
      fs::create_directory(work / name);
      mount_memory(work / name, mebibyte, 0755);
      make_file(work / name / "file", name);
    }
    make_file(work / "bound");
    bind_tree(mine / "beside/notes", work / "bound", 0);
    make_file(work / "large", std::string(2 * mebibyte, 'x'));
  };
  EXPECT_EQ(output_here("cat data/file data/*/file bound; for file in data/file data/*/file bound large notes; do "
                        "echo x >\"$file\"; done; rm -r data/*/file build large; ls",
                        stage),
            "datadata/with spacemine\nbound\ndata\nnotes\n");
}

TEST_P(ThrownAway, AFolderThatAGroupSharesCanBeWritten) {
  files_group = shared_gid;
  output_here("echo x >>notes; echo x >>build/deep/a.o; touch build/deep/b.o; rm -r build");
}

TEST_P(ThrownAway, AFolderCanBeRenamed) {
  EXPECT_EQ(output_here("attempt rename build old; attempt rename old/deep/ deeper; ls; cat deeper/a.o"),
            "ok\nok\ndeeper\nnotes\nold\nmine\n");
}

TEST_P(ThrownAway, OnlyARefusedWriteIsReported) {
  const auto refusal = Contains(HasSubstr("refused a write"));
  EXPECT_THAT(sentences(run_here("mkdir -p $PWD/a/b; rm -f ~/absent; echo x >/dev/null").missing), Not(refusal));
  EXPECT_EQ(testing::Value(sentences(run_here("mkdir ~/cache").missing), refusal), in_copy());
}

TEST_P(ThrownAway, DevNullCanBeTouched) {
  // Such a root may own the real one, and cannot make another.
  const bool read_only = GetParam() == Who::root_without_mounts || GetParam() == Who::root_of_a_namespace;
  EXPECT_EQ(output_here("echo x >/dev/null; test -c /dev/null; touch /dev/null || echo refused"),
            read_only ? "refused\n" : "");
}

TEST_P(ThrownAway, ABrokenTmpdirStaysBroken) {
  spec.variables.emplace_back("TMPDIR=/no such folder");
  EXPECT_EQ(run_here("mktemp").kind, Kind::fail);
}

TEST_P(ThrownAway, FilesKeepTheirTimesAndModes) {
  fs::last_write_time(work / "notes", fs::last_write_time(work / "build/deep/a.o") - std::chrono::hours(1));
  fs::permissions(work / "notes", fs::perms(0750));
  EXPECT_EQ(output_here("test notes -ot build/deep/a.o; stat -c %a notes"), "750\n");
}

TEST_P(ThrownAway, TakesPlacementsMountsAndAnotherFolder) {
  spec.folder = "/no such folder/project";
  spec.mounts = {{work, spec.folder}, {mine / "beside", mine / "home"}};
  spec.placements = {{Placement::Kind::absent, spec.folder + "/build"},
                     {Placement::Kind::text, spec.folder + "/new/file", "placed\n"},
                     {Placement::Kind::copy, mine / "home/copied", mine / "home/.rc"}};
  EXPECT_EQ(output_here("pwd; ls; cat new/file; ls -A ~; echo x >notes; rm ~/notes"),
            "/no such folder/project\nnew\nnotes\nplaced\ncopied\nnotes\n");
  spec.placements = {{Placement::Kind::absent, mine / "beside/notes"}};
  const Outcome outside = run_here("ls $BESIDE");
  EXPECT_EQ(std::tuple(outside.kind, outside.unsupported, outside.out),
            std::tuple(in_copy() ? Kind::error : Kind::pass, in_copy(), ""));
}

TEST_P(ThrownAway, CanBeWatched) {
  spec.watch = Watch::activity;
  const Outcome outcome = run_here("cat notes; echo x >made; kill -SEGV $$");
  EXPECT_EQ(outcome.signal, "SIGSEGV");
  EXPECT_THAT(outcome.activity.value().used, Contains(work / "notes"));
  EXPECT_THAT(outcome.activity.value().written, Contains(work / "made"));
}

TEST_P(ThrownAway, NamesOfTheFolderFollowItAndLongerNamesDoNot) {
  write_file(mine / "work2/notes", "other\n");
  fs::create_symlink(work / "notes", work / "link");
  spec.variables.push_back(fmt::format("FLAGS=-I{0}/notes {0}2/notes", work.native()));
  EXPECT_EQ(output_here(fmt::format("echo new >{}/notes; cat link ${{FLAGS#-I}}", work.native())), "new\nnew\nother\n");
}

TEST_F(Sandbox, WithNeitherNamespacesNorLandlockNothingRuns) {
  spec = {.variables = {"PATH=/bin"}, .folder = folder("work"), .mode = Mode::throw_away};
  for (const char* call : {"landlock_create_ruleset", "landlock_restrict_self", "seccomp"}) {
    const Outcome outcome = Child([&] {
                              make_calls_fail({{"unshare", "EPERM"}, {call, "ENOSYS"}});
                              return run("touch made");
                            }).result();
    EXPECT_EQ(std::tuple(outcome.kind, outcome.unsupported), std::tuple(Kind::error, true)) << call;
    EXPECT_THAT(outcome.remedy, HasSubstr("--in-place"));
    EXPECT_TRUE(fs::is_empty(spec.folder));
  }
}

}  // namespace
}  // namespace reprobox::sandbox
