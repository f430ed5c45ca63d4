// Hosts that refuse, each staged in namespaces of the test's own.
#include <sched.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fixture.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/mounts.hpp"
#include "sandbox/confine/syscalls.hpp"
#include "sandbox/launch/facilities.hpp"

namespace reprobox::sandbox {
namespace {

void cover_part_of_proc() { bind_tree("/dev/null", "/proc/uptime", 0); }

class Host : public Sandbox {
 protected:
  Outcome run_on(const std::function<void()>& stage, const std::string& script = "echo ran") {
    return Child([&] {
             enter_own_namespaces();
             stage();
             return run(script);
           })
        .result();
  }

  // The remedy of each facility that fails and is `required`, or is not.
  Json failures_on(const std::function<void()>& stage, bool required = true) {
    return Child([&] {
             enter_own_namespaces();
             stage();
             Json failures = Json::object();
             for (const Facility& facility : try_facilities(launcher, folder("store"))) {
               if (!facility.works && facility.required == required) failures[facility.name] = facility.remedy;
             }
             return failures;
           })
        .result();
  }

  void expect_refusal(const std::function<void()>& stage, const std::string& facility, const std::string& remedy) {
    const Outcome outcome = run_on(stage);
    EXPECT_EQ(std::tuple(outcome.kind, outcome.out), std::tuple(Kind::error, ""));
    EXPECT_THAT(outcome.remedy, HasSubstr(remedy)) << outcome.error;
    EXPECT_EQ(failures_on(stage), (Json{{facility, outcome.remedy}}));
  }
};

TEST_F(Host, ThisOneHasAllThatIsRequired) {
  const std::vector<Facility> facilities = try_facilities(launcher, folder("store"));
  EXPECT_EQ(facilities.size(), 11);
  for (const Facility& facility : facilities) {
    EXPECT_TRUE(facility.works || (!facility.required && !facility.remedy.empty()))
        << facility.name << ": " << facility.detail;
  }
  EXPECT_TRUE(fs::is_empty(folder("store")));
}

TEST_F(Host, WithUserNamespacesTurnedOff) {
  expect_refusal([] { write_setting("/proc/sys/user/max_user_namespaces", "0"); }, "namespaces",
                 "sysctl user.max_user_namespaces");
}

TEST_F(Host, WithASmallQuotaOfNamespaces) {
  Child child([&] {
    enter_own_namespaces();
    write_setting("/proc/sys/user/max_user_namespaces", "6");
    write_setting("/proc/sys/user/max_net_namespaces", "5");
    std::string errors;
    for (int trial = 0; trial < 40; ++trial) errors += run("true").error;
    return errors;
  });
  EXPECT_EQ(child.result(), "");
}

TEST_F(Host, WithOtherAccessTimeFlagsOnProc) {
  if (!is_real_root()) GTEST_SKIP() << "only root can change the flags that a user namespace finds locked";
  for (const unsigned long flags : {MS_NOATIME + 0, MS_STRICTATIME + 0, MS_RELATIME | MS_NODIRATIME}) {
    Child child([&] {
      check(::unshare(CLONE_NEWNS), "make a mount namespace");
      check(::mount(nullptr, "/proc", nullptr, MS_REMOUNT | MS_BIND | flags, nullptr), "remount /proc");
      return run("echo ran");
    });
    const Outcome outcome = child.result();
    EXPECT_EQ(outcome.out, "ran\n") << flags << ": " << outcome.error;
  }
}

TEST_F(Host, WithAddressRandomisationTurnedOff) {
  spec.allow_weak = true;
  const auto stage = [&] {
    write_file(folder("settings") / "off", "0\n");
    bind_tree(folder("settings") / "off", "/proc/sys/kernel/randomize_va_space", 0);
  };
  EXPECT_THAT(sentences(run_on(stage).missing), Contains(HasSubstr("not randomised")));
  spec.system.aslr = false;
  EXPECT_THAT(sentences(run_on(stage).missing), Not(Contains(HasSubstr("not randomised"))));
}

TEST_F(Host, WithLowHardLimits) {
  const auto stage = [] {
    const rlimit seconds{1000, 1000};
    check(::setrlimit(RLIMIT_CPU, &seconds), "limit the CPU time");
  };
  EXPECT_THAT(sentences(run_on(stage).missing), Contains(HasSubstr("CPU seconds is 1000")));
}

TEST_F(Host, WithDockersSeccompFilter) {
  const auto stage = [] {
    mount_memory("/proc/sys/kernel", mebibyte, 0755);  // hides this host's own AppArmor setting
    forbid_user_namespaces();
  };
  expect_refusal(stage, "namespaces", "seccomp=unconfined");
  spec.mode = Mode::in_place;
  spec.folder = "/";
  EXPECT_EQ(run_on(stage).out, "ran\n");
}

TEST_F(Host, WithoutClone3) {
  EXPECT_EQ(run_on([] { make_calls_fail({{"clone3", "ENOSYS"}}); }).out, "ran\n");
}

TEST_F(Host, WithUbuntusAppArmorRestriction) {
  const auto stage = [] {
    mount_memory("/proc/sys/kernel", mebibyte, 0755);
    make_file("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n");
    make_calls_fail({{"mount", "EACCES"}});
  };
  expect_refusal(stage, "namespaces", "AppArmor");
}

TEST_F(Host, WithAnOldKernel) {
  const auto stage = [] {
    ::personality(UNAME26);
    make_calls_fail({{"mount_setattr", "ENOSYS"}});
  };
  expect_refusal(stage, "namespaces", "Linux 5.12");
}

TEST_F(Host, WithoutSeccomp) {
  expect_refusal([] { make_calls_fail({{"seccomp", "EINVAL"}, {"prctl", "EINVAL"}}); }, "namespaces", "CONFIG_SECCOMP");
}

TEST_F(Host, WithPartsOfProcCovered) { expect_refusal(cover_part_of_proc, "/proc", "--allow weak"); }

TEST_F(Host, WeakGoesOnWithoutAFreshProcAndSaysSo) {
  spec.allow_weak = true;
  const Outcome outcome = run_on(
      cover_part_of_proc, fmt::format("readlink /proc/self/exe; attempt call {} {}; ls /proc/{}/root/ || echo closed; "
                                      "{{ true >>/proc/sys/user/max_user_namespaces; }} || echo sealed",
                                      SYS_unshare, CLONE_NEWUSER, ::getpid()));
  EXPECT_EQ(outcome.out, "/bin/busybox\nEPERM\nclosed\nsealed\n") << outcome.error;
  EXPECT_THAT(sentences(outcome.missing), Contains(HasSubstr("No fresh /proc")));
  EXPECT_THAT(run("true").missing, IsEmpty());
}

TEST_F(Host, WeakLimitsProcessesOrSaysThatItDoesNot) {
  spec.allow_weak = true;
  const Outcome outcome = run_on(cover_part_of_proc, "attempt children 4600");
  EXPECT_EQ(outcome.out,
            contains(join(sentences(outcome.missing), " "), "processes is not kept") ? "ok\n" : "EAGAIN\n");
}

TEST_F(Host, WithTheStoreOnAnUnfitFileSystem) {
  const auto stage = [&] {
    mount_memory(folder("parts"), mebibyte, 0755);
    fs::current_path(folder("parts"));
    mount_overlay("overlay", {folder("parts/lower")}, folder("parts/upper"), "work");
    move_tree("overlay", folder("store"));
    spec.keep_writes_in = folder("store/layer");
  };
  expect_refusal(stage, "store's file system", "The store is on overlayfs");
}

TEST_F(Host, WithoutPtraceOrQemu) {
  const auto stage = [] {
    make_calls_fail({{"ptrace", "EPERM"}});
    ::setenv("PATH", "/nowhere", 1);
  };
  const Json failures = failures_on(stage, false);
  EXPECT_THAT(failures.value("tracing", ""), HasSubstr("ptrace_scope"));
  EXPECT_THAT(failures.value("binfmt and QEMU for arch", ""), HasSubstr("apt install qemu-user-static"));
  spec.watch = Watch::crashes;
  EXPECT_EQ(run_on(stage, "kill -SEGV $$").signal, "SIGSEGV");
}

TEST_F(Host, WhereALockDownStepFailsTheScriptDoesNotRun) {
  for (const char* call : {"capset", "pivot_root", "umount2", "sethostname", "personality"}) {
    const Outcome outcome = run_on([&] { make_calls_fail({{call, "EPERM"}}); });
    EXPECT_EQ(std::tuple(outcome.kind, outcome.out), std::tuple(Kind::error, "")) << call;
  }
}

}  // namespace
}  // namespace reprobox::sandbox
