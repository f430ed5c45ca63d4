// Builds tiny programs and follows them on this machine, with no sandbox in between.
#pragma once

#include <functional>
#include <string>

#include "sandbox/spec/outcome.hpp"
#include "sandbox/spec/spec.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {

class TracingTest : public testing::Test {
 protected:
  // Compiles `source`, after the usual headers, as the file `name` in the folder. C++ if `name` ends in .cpp.
  void build(const std::string& name, const std::string& source, const std::string& flags = "-g -o program") const;

  // Runs `script` with sh in the folder. `exit` is set if the shell exited.
  sandbox::Outcome watch(const std::string& script, sandbox::Watch how = sandbox::Watch::crashes) const;
  sandbox::Activity activity_of(const std::string& script) const;

  std::string at(const std::string& name) const { return fs::canonical(folder_.path()) / name; }

  bool filtered_ = true;
  std::function<void()> before_following_ = [] {};

 private:
  TemporaryFolder folder_;
};

Strings functions_of(const sandbox::Outcome& outcome);

}  // namespace reprobox::tests
