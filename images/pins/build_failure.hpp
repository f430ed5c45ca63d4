// A source package whose build ran and failed. Unlike a side that cannot be resolved, that is a failure to search.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "sandbox/base/error.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::images {

class BuildFailure : public Error {
 public:
  BuildFailure(const Error& error, std::string package, sandbox::Outcome outcome)
      : Error(error), build_(std::make_shared<Build>(Build{std::move(package), std::move(outcome)})) {}

  // Its delta id, such as pip:pyyaml.
  const std::string& package() const { return build_->package; }
  // How the build ended, and what it printed.
  const sandbox::Outcome& outcome() const { return build_->outcome; }

 private:
  struct Build {
    std::string package;
    sandbox::Outcome outcome;
  };
  std::shared_ptr<const Build> build_;  // copying an exception must not throw
};

}  // namespace reprobox::images
