// Seccomp filters. Each lasts for this process and all that it starts, and sets no_new_privs.
#pragma once

#include <linux/filter.h>

#include <vector>

#include "sandbox/base/fd.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// Shuts the doors that namespaces leave open, and the parts of the kernel that exploits favour.
void forbid_dangerous_calls();

// For hosts where user.max_user_namespaces cannot be set. It costs the script clone3, whose flags seccomp cannot read.
void forbid_user_namespaces();

struct HeldCall {
  std::string name;
  int argument = 0;
  unsigned any_of_bits = 0;  // if not 0, the call is held only when `argument` has one of them
};

// What becomes of all the calls of a 32-bit program.
enum class OtherConventions { held, allowed };

// These calls wait for an answer on the descriptor that is returned. The caller has no_new_privs or CAP_SYS_ADMIN.
Fd hold_calls(const std::vector<HeldCall>& calls, OtherConventions others);

// The calls that a Spec wants to fail or to be faked.
class SpecFilter {
 public:
  explicit SpecFilter(const Spec& spec);

  // Allocates nothing, so it works under any limit.
  void load() const;

 private:
  std::vector<sock_filter> program_;
};

}  // namespace reprobox::sandbox
