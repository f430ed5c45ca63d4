// The two ways in which a guest runs a Spec on the root that it has mounted.
#pragma once

#include <termios.h>

#include "images/vm/guest.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::images {

struct GuestJob {
  const sandbox::Spec& spec;  // its timeout is scaled already
  Guest& guest;
  FolderDisk& folders;
  Store& store;
};

// The guest's call with the streams of an interactive command joined to reprobox's own.
struct JoinedStreams {
  explicit JoinedStreams(const sandbox::Spec& spec);
  JoinedStreams(const JoinedStreams&) = delete;
  ~JoinedStreams();

  GuestCall call;            // its script so far prepares the terminal
  std::string redirections;  // for the command

 private:
  std::optional<termios> saved_modes_;
};

struct GuestResult {
  sandbox::Outcome outcome;
  GuestReply::End end = GuestReply::End::exited;  // otherwise the outcome has no more than some output
};

// A guest of this machine's architecture runs this very program, and so the same sandbox.
GuestResult run_with_agent(const GuestJob& job);

// Another architecture cannot run it, and has busybox's namespaces and limits instead. What those cannot do is in
// Outcome::missing, or is thrown as Unsupported.
GuestResult run_with_busybox(const GuestJob& job);

}  // namespace reprobox::images
