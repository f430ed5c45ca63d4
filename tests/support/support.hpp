// What every test folder shares.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::tests {

fs::path source_folder();

// The built reprobox.
fs::path program();

// A REPROBOX_HOME that outlives the tests, so that they download once: $REPROBOX_TEST_HOME, else in the user's cache.
fs::path lasting_home();

// Whether to run the tests that download or emulate for minutes: REPROBOX_SLOW_TESTS=1.
bool slow_tests_wanted();

// Whether `name` is on PATH. Under CI=true a missing one also fails the test, since nothing may be skipped there.
bool have_program(const std::string& name);

// The Error that `action` throws. Fails the test if there is none.
Error error_of(const std::function<void()>& action);

// False if two minutes pass first.
bool eventually(const std::function<bool()>& condition);

// Sets a variable of this process, or unsets it, until the object goes.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

}  // namespace reprobox::tests
