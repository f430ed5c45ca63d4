// A small root made of busybox, and ways to run scripts in it.
#pragma once

#include <sys/types.h>

#include <functional>

#include "sandbox/base/fd.hpp"
#include "sandbox/launch/launcher.hpp"
#include "tests/support/support.hpp"

namespace reprobox::sandbox {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using tests::eventually;

class Sandbox : public testing::Test {
 protected:
  Sandbox();

  Outcome run(const std::string& script);
  // The standard output of a script that must pass.
  std::string output(const std::string& script);
  // "ok" or an errno's name, from attempt.c.
  std::string attempt(const std::string& words);
  // A new, empty folder on the host.
  fs::path folder(const std::string& name) const;

  TemporaryFolder scratch;
  Launcher launcher;
  Spec spec;
};

// A copy of the test's process, for what would harm the original. It must be made before the fixture's first run().
class Child {
 public:
  explicit Child(const std::function<Json()>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void signal(int number) const;
  // What `work` returned, or the message of what it threw.
  Json result();

 private:
  Pipe answer_ = make_pipe();
  pid_t pid_ = -1;
};

// Makes this process root in a user namespace of its own, with its own mounts.
void enter_own_namespaces();

// For this process and all that it starts: {{"clone3", "ENOSYS"}}.
void make_calls_fail(const std::map<std::string, std::string>& calls);

}  // namespace reprobox::sandbox
