#include "tests/support/support.hpp"

#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::tests {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    ::setenv(name.c_str(), value->c_str(), 1);
  } else {
    ::unsetenv(name.c_str());
  }
}

}  // namespace

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value) : name_(std::move(name)) {
  if (const char* old = std::getenv(name_.c_str())) previous_ = old;
  set_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, previous_); }

fs::path source_folder() { return REPROBOX_SOURCE_DIR; }

fs::path program() { return fs::path(REPROBOX_BINARY_DIR) / "reprobox"; }

fs::path lasting_home() {
  const std::string chosen = variable("REPROBOX_TEST_HOME");
  return chosen.empty() ? fs::path(variable("HOME")) / ".cache/reprobox-tests" : fs::path(chosen);
}

bool slow_tests_wanted() { return variable("REPROBOX_SLOW_TESTS") == "1"; }

bool have_program(const std::string& name) {
  for (const std::string& folder : split(variable("PATH") + ":/usr/sbin", ":")) {
    if (::access((fs::path(folder) / name).c_str(), X_OK) == 0) return true;
  }
  EXPECT_NE(variable("CI"), "true") << name << " must be installed in CI";
  return false;
}

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "nothing was thrown";
  return {Fault::interrupt, ""};
}

bool eventually(const std::function<bool()>& condition) {
  for (const Stopwatch stopwatch; stopwatch.elapsed() < std::chrono::minutes(2);) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

}  // namespace reprobox::tests
