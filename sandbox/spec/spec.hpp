// Everything that decides how one command runs. docs/sandbox.md says what is promised.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::sandbox {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

// A host file or folder shown inside. `host` is absolute and free of links; `target` resolves inside the root.
struct Mount {
  std::string host;
  std::string target;
  bool writable = false;  // if not, writes fail in the sandbox and vanish in Mode::throw_away
  // Folders that show through `host`, lowest first. Only for a mount that is not writable, under ThrowAway::overlays.
  Strings beneath;
};

// A second path for a folder, with the same files under both.
struct Alias {
  std::string folder;
  std::string target;
};

// One change to the root before the command starts. `target` resolves inside the root, links in its folders
// included; missing folders are made and whatever has the name is replaced.
struct Placement {
  enum class Kind { text, copy, link, folder, absent };
  Kind kind = Kind::text;
  std::string target;
  std::string source;  // the content, the host file to copy, or where the link points
  unsigned mode = 0644;
};

struct Limits {
  std::uint64_t stack = 8 * mebibyte;
  std::uint64_t nofile = 1024;
  std::uint64_t address_space = unlimited;
  std::uint64_t file_size = unlimited;
  std::uint64_t shm = 64 * mebibyte;
  std::uint64_t disk = 2 * gibibyte;  // what a trial may write, /tmp included
  std::uint64_t processes = 4096;
  std::uint64_t memory = unlimited;
  std::uint64_t cpus = unlimited;  // concurrent commands with this limit get disjoint CPUs
};

enum class DirOrder { kernel, sorted, reversed };

struct System {
  unsigned umask = 022;
  unsigned uid = 0;
  bool aslr = true;
  std::string hostname = "reprobox";
  bool tmp_exec = true;
  bool tty = false;

  // These also apply in Mode::throw_away. A tracer answers the calls that would tell the time or list a folder.
  std::optional<std::int64_t> clock;  // the time at which the command starts, in seconds since 1970
  DirOrder dir_order = DirOrder::kernel;
  // The tracer is there even with nothing to change, so that a trial differs from one that needs it in no other way.
  bool traced = false;
};

// A virtual machine. docs/machine.md describes it.
struct Machine {
  std::string kernel;  // a folder that images::Kernels has unpacked
  std::uint64_t memory = 2 * gibibyte;
  std::uint64_t cores = 2;
  std::map<std::string, std::string> sysctls;  // vm.swappiness -> 10

  bool operator==(const Machine&) const = default;
};

// What a virtual machine has made ready for the sandbox that runs within it.
struct InGuest {
  std::string root;  // the layers, mounted with a writable top
  // Those of which each namespace has its own, so that the guest's would not reach the command.
  std::map<std::string, std::string> sysctls;
};

// How closely the command is followed. Anything but `none` uses ptrace, which can change what it does.
enum class Watch {
  none,
  crashes,   // fills Outcome::process and frames, and sees a crash behind a shell
  activity,  // also fills Outcome::activity
};

enum class Mode {
  sandbox,     // on the layers, cut off from this machine
  throw_away,  // on this machine's files, devices and network, but its writes to files vanish
  in_place,    // on this machine, as if started from a shell
};

struct Spec {
  Strings command;               // looked up on the PATH in `variables`; empty to make the placements and stop
  Strings variables;             // NAME=VALUE; nothing is inherited
  std::string folder = "/work";  // made if missing
  Seconds timeout{60};
  Watch watch = Watch::none;
  bool interactive = false;          // joined to the user's terminal and input, with no timeout
  std::optional<std::string> input;  // a file of this machine, whose bytes the command reads from a pipe
  // RE2 patterns to seek in all of stdout and stderr, for Outcome::matched. ^ and $ match at every line.
  Strings patterns;

  // Mode::throw_away also takes `placements` and `mounts`. Nothing else below applies outside the sandbox.
  Mode mode = Mode::sandbox;
  bool confined = true;  // false is Mode::in_place

  Strings layers;          // read-only folders, lowest first
  bool host_root = false;  // this machine's own files lie beneath the layers
  std::vector<Placement> placements;
  std::vector<Mount> mounts;
  std::vector<Alias> aliases;  // only in Mode::throw_away, after the placements
  // An empty folder that receives the writes, which makes it a layer. Its parent is scratch space on the same file
  // system. Without it, writes go to memory and vanish.
  std::optional<std::string> keep_writes_in;
  // Writes that vanish go to a disk, as they do under a limit on memory. A disk lists folders in another order than
  // memory does, so trials that are compared with such a one ask for this.
  bool writes_to_disk = false;
  // For package installers: chown, set*id, setgroups and mknod of devices report success and do nothing.
  bool installing = false;

  Limits limits;
  System system;
  std::map<std::string, std::string> failing_syscalls;  // clone3 -> EPERM
  bool network = false;
  std::string arch;  // Debian's name; empty for the host's
  std::string cpu;   // a QEMU model; empty for the real one
  bool allow_weak = false;

  std::optional<Machine> machine;  // nothing to run on this host's kernel
  std::optional<InGuest> in_guest;
};

REPROBOX_DECLARE_JSON(Limits);
REPROBOX_DECLARE_JSON(System);
REPROBOX_DECLARE_JSON(Spec);

// Debian's name for this machine's architecture.
std::string host_arch();

}  // namespace reprobox::sandbox
