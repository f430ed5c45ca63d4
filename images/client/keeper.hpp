// A small process that stands between reprobox and a client, so that nothing the client starts outlives it.
//
// The kernel can signal a child when its parent dies, but not the child's own children, such as apt's download methods,
// and a reprobox that got SIGKILL cleans up nothing. The keeper hears of that death in their place. It also adopts
// every orphan among the client's descendants, so that at the end it can kill and reap them all.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>

namespace reprobox::images {

// The keeper passes every signal on to the client's process group, and this one as SIGKILL.
constexpr int keeper_kill_signal = SIGUSR1;

// Made beforehand, since a fork of a program with threads must not allocate.
struct ClientStart {
  const char* program;
  char* const* arguments;
  char* const* variables;
  const char* folder;  // null stays in ours, which under sudo may be one that we cannot enter again
  std::array<int, 3> streams;
  // Gets two ints: the errno of the start or 0, and once all have ended the exit status or minus the signal.
  int reports;
  int signal_if_orphaned;
};

// Returns the keeper's id.
pid_t start_keeper(const ClientStart& start);

}  // namespace reprobox::images
