// A setup that ran and failed.
#pragma once

#include <string>
#include <utility>

#include "sandbox/base/error.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox {

// An environment fault, with what the setup printed and how it ended.
class SetupFailure : public Error {
 public:
  // `what` is "the setup", or what it stands for.
  SetupFailure(std::string_view what, sandbox::Outcome outcome, std::string remedy);
  const sandbox::Outcome& outcome() const { return outcome_; }

 private:
  sandbox::Outcome outcome_;
};

}  // namespace reprobox
