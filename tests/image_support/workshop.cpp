#include "tests/image_support/workshop.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "images/client/client.hpp"

namespace reprobox::tests {

Workshop::Workshop(const fs::path& home, const images::Grants& grants, bool offline)
    : store(home), builder({store, launcher, grants, offline}) {}

images::Request Workshop::request(const std::string& os, const Strings& apt) {
  const images::Locate as_it_is = [](const fs::path& path) { return path; };
  images::Request request{.os = builder.read_os(os, as_it_is), .arch = sandbox::host_arch()};
  builder.manager("apt").read_specs(apt, as_it_is, request);
  return request;
}

images::Pins Workshop::resolve(const std::string& os, const Strings& apt) { return builder.resolve(request(os, apt)); }

std::string Workshop::output(const images::Pins& pins, const std::string& script) {
  return output(builder.build(pins), script);
}

std::string Workshop::output(const images::Image& image, const std::string& script) {
  sandbox::Spec spec = images::spec_for(image, builder.context());
  spec.command = {"sh", "-ec", script};
  const sandbox::Outcome outcome = launcher.run(spec);
  EXPECT_EQ(outcome.kind, sandbox::Kind::pass) << script << '\n' << outcome.error << outcome.err;
  return outcome.out;
}

std::string shell(const fs::path& folder, const std::string& script) {
  const images::Reply reply = images::call({.command = {"sh", "-ec", script}, .folder = folder});
  EXPECT_EQ(reply.status, 0) << script << '\n' << reply.err;
  return reply.out;
}

Forked::Forked(const std::function<void()>& body) {
  std::fflush(nullptr);
  id_ = check(::fork(), "fork");
  if (id_ != 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  EXPECT_NO_THROW(body());
  std::fflush(nullptr);
  ::_exit(testing::Test::HasFailure() ? 1 : 0);
}

bool Forked::passed() {
  int status = -1;
  if (id_ > 0) ::waitpid(std::exchange(id_, -1), &status, 0);
  return status == 0;
}

void Forked::kill() {
  if (id_ > 0) ::kill(id_, SIGKILL);
  passed();
}

void mount_tmpfs(const fs::path& folder, const std::string& options) {
  const std::map<std::string, std::string> maps{{"setgroups", "deny"},
                                                {"uid_map", fmt::format("{0} {0} 1", ::getuid())},
                                                {"gid_map", fmt::format("{0} {0} 1", ::getgid())}};
  check(::unshare(::getuid() == 0 ? CLONE_NEWNS : CLONE_NEWUSER | CLONE_NEWNS), "make a namespace");
  if (::getuid() != 0) {
    for (const char* name : {"setgroups", "uid_map", "gid_map"}) {
      write_all(open_file(fs::path("/proc/self") / name, O_WRONLY).get(), maps.at(name));
    }
  }
  check(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make mounts private");
  check(::mount("tmpfs", folder.c_str(), "tmpfs", 0, options.c_str()), "mount a tmpfs");
}

std::size_t count_entries(const fs::path& folder) {
  std::error_code missing;
  return std::distance(fs::directory_iterator(folder, missing), {});
}

}  // namespace reprobox::tests
