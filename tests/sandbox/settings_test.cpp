#include <sys/syscall.h>

#include "fixture.hpp"
#include "sandbox/confine/syscall_names.hpp"

namespace reprobox::sandbox {
namespace {

TEST_F(Sandbox, OnlyRootCanGiveFilesAway) {
  const std::string script = "touch f; chown 1000:1000 f; chgrp 5 f; chown -h 7 f";
  output(script);
  spec.system.uid = 1234;
  EXPECT_EQ(run(script).kind, Kind::fail);
}

TEST_F(Sandbox, SaysWhyPostgresqlHasNoServer) {
  spec.placements = {{Placement::Kind::text, "/usr/bin/pg_createcluster"},
                     {Placement::Kind::text, "/usr/lib/postgresql/15/bin/initdb"},
                     {Placement::Kind::text, "/etc/passwd", "root:x:0:0::/:/bin/sh\npostgres:x:101:104::/:/bin/sh\n"}};
  EXPECT_THAT(sentences(run("true").missing), Contains(AllOf(HasSubstr("only one user"), HasSubstr("uid: 101"))));
  spec.system.uid = 101;
  EXPECT_THAT(sentences(run("true").missing), Not(Contains(HasSubstr("PostgreSQL"))));
}

TEST_F(Sandbox, AppliesSystemSettings) {
  const std::string stack = "exec grep stack /proc/self/maps";
  EXPECT_NE(output(stack), output(stack));
  const std::string from_tmp = "cp /bin/attempt /tmp; /tmp/attempt nothing";
  output(from_tmp);
  spec.system = {.umask = 077, .uid = 1234, .aslr = false, .hostname = "other", .tmp_exec = false};
  EXPECT_EQ(output("touch made; stat -c '%a %u' made; id -u; hostname; grep -c other /etc/hosts"),
            "600 1234\n1234\nother\n1\n");
  EXPECT_EQ(output(stack), output(stack));
  EXPECT_EQ(run(from_tmp).exit, 126);
}

TEST_F(Sandbox, GivesATerminalOnRequestAndTheSameOutput) {
  const std::string script = "for n in 0 1 2; do test -t $n; done; : </dev/tty; seq 20000; echo error >&2";
  EXPECT_EQ(run(script).kind, Kind::fail);
  const std::string expected = output("seq 20000");
  spec.system.tty = true;
  const Outcome outcome = run(script);
  EXPECT_EQ(outcome.kind, Kind::pass);
  EXPECT_TRUE(outcome.out == expected);
  EXPECT_EQ(outcome.err, "error\n");
}

TEST_F(Sandbox, MakesChosenCallsFail) {
  const std::string clone3 = fmt::format("call {}", SYS_clone3);
  EXPECT_EQ(attempt(clone3), "EINVAL");
  // The sandbox itself needs the last two.
  spec.failing_syscalls = {{"clone3", "EPERM"}, {"sched_setaffinity", "enosys"}, {"capset", "1"}};
  spec.limits.cpus = 1;
  EXPECT_EQ(attempt(clone3), "EPERM");
  EXPECT_EQ(attempt(fmt::format("call {}", SYS_sched_setaffinity)), "ENOSYS");
  spec.failing_syscalls = {{"clone4", "EPERM"}};
  EXPECT_THAT(run("true").error, HasSubstr("no system call named 'clone4'"));
  spec.failing_syscalls = {{"clone3", "EWHAT"}};
  EXPECT_THAT(run("true").error, HasSubstr("no errno named 'EWHAT'"));
}

TEST(SyscallNames, EverySuggestionIsAccepted) {
  EXPECT_THAT(syscall_names(), AllOf(Contains("clone3"), testing::Each(testing::Truly(is_syscall_name))));
  EXPECT_EQ(errno_number("ENOTSUP"), EOPNOTSUPP);
  EXPECT_EQ(errno_number("0"), std::nullopt);
}

}  // namespace
}  // namespace reprobox::sandbox
