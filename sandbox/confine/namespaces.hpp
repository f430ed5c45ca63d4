// The sandbox's seven namespaces, and the one or two of Mode::throw_away.
#pragma once

#include <sys/types.h>

#include "sandbox/confine/blank.hpp"

namespace reprobox::sandbox {

// Like fork(), but the child is process 1 of a new pid namespace, and has every capability in a new user namespace
// whose only user is `uid`. The child must call `finish`. The caller has one thread.
class Namespaces {
 public:
  pid_t fork();
  void finish(const Blank& blank) const;

 private:
  uid_t outer_uid_ = 0;
  gid_t outer_gid_ = 0;
};

// Gives this process mounts of its own and the right to change them, as the same user, and shares all else. Returns
// whether every owner of a file still has an id. The caller has one thread.
bool unshare_mounts();

// Gives this process a network of its own, with only a loopback. That takes root.
void unshare_network();

// Sets again those of a guest's sysctls that a new namespace has not inherited. `settings` shows /proc/sys.
void repeat_guest_sysctls(const InGuest& guest, const std::string& settings);

}  // namespace reprobox::sandbox
