// One running virtual machine, and the shell in it that takes our commands. What it sends back is a stranger's text.
#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "images/client/child.hpp"
#include "images/vm/folder_disk.hpp"
#include "images/vm/qemu.hpp"

namespace reprobox::images {

using ByteSink = std::function<void(std::string_view)>;

struct GuestCall {
  std::string script;  // for busybox's `sh -e`
  std::string input;   // it can read this from descriptor 3
  // What reprobox's own input has then follows there or, with `on_terminal`, goes to /dev/hvc0, which it also shows.
  bool relays_input = false;
  bool on_terminal = false;
  Seconds patience = Seconds::max();
  ByteSink out;
  ByteSink err;
};

struct GuestReply {
  enum class End { exited, timed_out, stopped };  // after the last two the guest is of no more use
  End end = End::exited;
  int status = 0;
};

// For a step of our own in a guest. It is generous, since the host may be busy and the guest emulated.
constexpr Seconds guest_patience{600};

// One thread may use it at a time.
class Guest {
 public:
  // Returns once it has booted. One that does not is a machine fault, with its console.
  Guest(const Hardware& hardware, const FolderDisk& folders, TemporaryFolder scratch,
        Seconds patience = guest_patience);
  Guest(const Guest&) = delete;
  ~Guest();

  const Hardware& hardware() const { return hardware_; }

  GuestReply run(const GuestCall& call);
  // For a step of our own, whose failure is a machine fault that reads "the virtual machine cannot <action>".
  std::string ask(const std::string& script, std::string_view action);

  // Where the guest has that folder. It is mounted on first use.
  std::string mount(const PackedFolder& folder);

  // The end of what the kernel and QEMU have printed since the last command began.
  const std::string& console() const { return console_; }

 private:
  class Exchange;

  void make_disks(const FolderDisk& folders) const;
  void start_qemu();
  void connect_ports(const std::array<Fd, port_count>& listeners);
  bool read_console(int stream);
  [[noreturn]] void fail(std::string_view action, const std::string& said) const;

  Hardware hardware_;
  Seconds patience_;
  TemporaryFolder folder_;
  std::string marker_;   // ends a command's output on both streams
  std::jthread parent_;  // QEMU dies with the thread that started it, and the caller's may end sooner
  std::unique_ptr<Child> qemu_;
  std::array<Fd, port_count> ports_;
  std::string console_;
  bool has_run_ = false;
  std::map<std::uint64_t, std::string> mounted_;  // by offset
};

// How every kernel begins the line that says why it stops.
constexpr std::string_view panic_words = "Kernel panic - not syncing: ";

}  // namespace reprobox::images
