#include "images/vm/guest.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <random>

#include "images/archive/folder_as_root.hpp"
#include "images/vm/initramfs.hpp"
#include "images/vm/marked_stream.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"

namespace reprobox::images {
namespace {

constexpr std::size_t longest_console = 32 * kibibyte;
constexpr std::size_t longest_answer = mebibyte;

// By way of the folder's descriptor, since a socket's path may have only 107 bytes.
Fd listen_in(const Fd& folder, const char* name) {
  Fd socket(check(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket"));
  sockaddr_un address{.sun_family = AF_UNIX};
  (path_of(folder) / name).native().copy(address.sun_path, sizeof address.sun_path - 1);
  check(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "make a socket for QEMU");
  check(::listen(socket.get(), 1), "listen for QEMU");
  return socket;
}

// Empty at its end.
std::string read_piece(int stream) {
  std::string piece(64 * kibibyte, '\0');
  piece.resize(std::max<ssize_t>(TEMP_FAILURE_RETRY(::read(stream, piece.data(), piece.size())), 0));
  return piece;
}

template <std::size_t count>
void wait_a_moment(std::array<pollfd, count>& waits) {
  if (::poll(waits.data(), count, 200) < 0 && errno != EINTR) throw_errno("wait for the virtual machine");
  interrupt::stop_if_asked();
}

}  // namespace

// One command: it is sent to the shell, followed by one that prints the marker and the exit status on both streams.
class Guest::Exchange {
 public:
  Exchange(Guest& guest, const GuestCall& call)
      : guest_(guest),
        call_(call),
        script_{guest.ports_[command_port],
                fmt::format("(set -e\n{0}\n) </dev/null; status=$?; printf '{1}%03d' $status; printf '{1}000' >&2\n",
                            call.script, guest.marker_)},
        input_{guest.ports_[input_port], call.input},
        typed_{guest.ports_[call.on_terminal ? terminal_port : input_port]},
        out_(guest.marker_, call.out),
        err_(guest.marker_, call.err),
        relays_(call.relays_input) {}

  GuestReply run() {
    for (const Stopwatch clock; !out_.status() || !err_.status();) {
      if (clock.elapsed() > call_.patience) return {GuestReply::End::timed_out};
      if (!step()) return {GuestReply::End::stopped};
    }
    for (pollfd shown{guest_.ports_[terminal_port].get(), POLLIN, 0}; call_.on_terminal && ::poll(&shown, 1, 50) > 0;) {
      if (!show_terminal()) break;
    }
    return {GuestReply::End::exited, *out_.status()};
  }

 private:
  // Bytes on their way to a port.
  struct Outgoing {
    const Fd& port;
    std::string bytes;
    std::size_t sent = 0;

    bool is_empty() const { return sent == bytes.size(); }
    pollfd waits_for() const { return {is_empty() ? -1 : port.get(), POLLOUT, 0}; }
    void send() {
      const ssize_t count = ::send(port.get(), bytes.data() + sent, bytes.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
      if (count >= 0) sent += count;
      // After any other error QEMU has ended, as its console will show.
      if (count < 0 && errno != EAGAIN && errno != EINTR) sent = bytes.size();
    }
  };

  // False once QEMU has ended.
  bool step() {
    const auto& ports = guest_.ports_;
    const bool wants_typing = relays_ && input_.is_empty() && typed_.is_empty();
    std::array<pollfd, 10> waits{{script_.waits_for(),
                                  input_.waits_for(),
                                  typed_.waits_for(),
                                  {wants_typing ? STDIN_FILENO : -1, POLLIN, 0},
                                  {ports[output_port].get(), POLLIN, 0},
                                  {ports[error_port].get(), POLLIN, 0},
                                  {call_.on_terminal ? ports[terminal_port].get() : -1, POLLIN, 0},
                                  {guest_.qemu_->err(), POLLIN, 0},
                                  {guest_.qemu_->out(), POLLIN, 0},
                                  {interrupt::descriptor(), POLLIN, 0}}};
    wait_a_moment(waits);
    if (waits[0].revents != 0) script_.send();
    if (waits[1].revents != 0) input_.send();
    if (waits[2].revents != 0) typed_.send();
    if (waits[3].revents != 0) take_typing();
    if (waits[4].revents != 0) out_.add(read_piece(waits[4].fd));
    if (waits[5].revents != 0) err_.add(read_piece(waits[5].fd));
    if (waits[6].revents != 0) show_terminal();
    if (waits[7].revents != 0) guest_.read_console(waits[7].fd);
    return waits[8].revents == 0 || guest_.read_console(waits[8].fd);
  }

  void take_typing() {
    typed_.bytes = read_piece(STDIN_FILENO);
    typed_.sent = 0;
    relays_ = !typed_.is_empty();
    if (!relays_) ::shutdown(typed_.port.get(), SHUT_WR);
  }

  bool show_terminal() const {
    const std::string piece = read_piece(guest_.ports_[terminal_port].get());
    write_all(STDOUT_FILENO, piece);
    return !piece.empty();
  }

  Guest& guest_;
  const GuestCall& call_;
  Outgoing script_;
  Outgoing input_;
  Outgoing typed_;
  MarkedStream out_;
  MarkedStream err_;
  bool relays_;
};

Guest::Guest(const Hardware& hardware, const FolderDisk& folders, TemporaryFolder scratch, Seconds patience)
    : hardware_(hardware), patience_(patience), folder_(std::move(scratch)) {
  std::random_device random;
  marker_ = fmt::format("\x01{:08x}{:08x}{:08x}", random(), random(), random());
  make_disks(folders);
  const Fd folder = open_file(folder_.path(), O_PATH | O_DIRECTORY);
  std::array<Fd, port_count> listeners;
  std::ranges::transform(port_names, listeners.begin(), [&](const char* name) { return listen_in(folder, name); });
  start_qemu();
  connect_ports(listeners);
  ask(":", "boot");
}

Guest::~Guest() = default;

void Guest::make_disks(const FolderDisk& folders) const {
  write_initramfs(hardware_.machine.kernel, folder_.path() / initramfs_file);
  fs::create_hard_link(folders.file(), folder_.path() / folders_file);
  // The features are named, since a newer mke2fs would choose some that an older kernel lacks. The seed decides the
  // order in which a folder lists its entries, which must be no difference between two guests.
  constexpr const char* features =
      "none,ext_attr,dir_index,filetype,extent,flex_bg,sparse_super,large_file,huge_file,uninit_bg,"
      "dir_nlink,extra_isize";
  const Reply reply =
      call({.command = {find_mke2fs(), "-q", "-t", "ext4", "-b", "4096", "-I", "256", "-m", "0", "-O", features, "-E",
                        "lazy_itable_init=1,nodiscard,hash_seed=6f1e4f0a-5d0c-4b7e-9a53-726570726f62",
                        folder_.path() / scratch_file, fmt::format("{}k", hardware_.disk / kibibyte)}});
  if (reply.status != 0) {
    throw Error(Fault::machine, "mke2fs cannot make the guest's disk: " + trim(last_lines(reply.err, 3)));
  }
}

void Guest::start_qemu() {
  std::promise<std::unique_ptr<Child>> started;
  std::future<std::unique_ptr<Child>> qemu = started.get_future();
  parent_ = std::jthread([call = Call{.command = qemu_command(hardware_), .folder = folder_.path()},
                          result = std::move(started)](const std::stop_token& stop) mutable {
    try {
      result.set_value(std::make_unique<Child>(call));
    } catch (...) {
      result.set_exception(std::current_exception());
    }
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
  });
  qemu_ = qemu.get();
}

void Guest::connect_ports(const std::array<Fd, port_count>& listeners) {
  const Stopwatch clock;
  for (std::size_t port = 0; port < port_count; ++port) {
    while (!ports_.at(port)) {
      std::array<pollfd, 2> waits{{{listeners.at(port).get(), POLLIN, 0}, {qemu_->err(), POLLIN, 0}}};
      wait_a_moment(waits);
      if (waits[0].revents != 0) {
        ports_.at(port).reset(check(::accept4(waits[0].fd, nullptr, nullptr, SOCK_CLOEXEC), "meet QEMU"));
      } else if ((waits[1].revents != 0 && !read_console(waits[1].fd)) || clock.elapsed() > patience_) {
        fail("start", "");
      }
    }
  }
}

// False at the stream's end.
bool Guest::read_console(int stream) {
  const std::string piece = read_piece(stream);
  console_ += replace_all(piece, "\r", "");
  if (console_.size() > longest_console) console_.erase(0, console_.size() - longest_console);
  return !piece.empty();
}

void Guest::fail(std::string_view action, const std::string& said) const {
  // A panic ends with the state of the processor, which would push its reason out of sight.
  const std::size_t panic = console_.find(panic_words);
  const std::string shown = console_.substr(0, panic == std::string::npos ? panic : console_.find('\n', panic));
  throw Error(Fault::machine,
              trim(fmt::format("the virtual machine cannot {}. {}\n{}", action, trim(last_lines(said, 10)),
                               trim(shown).empty() ? "" : "Its console:\n" + last_lines(shown, 25))),
              std::string("It needs Linux 5.10 or newer with virtio, EROFS, ext4 and overlayfs, and enough `memory`.") +
                  (hardware_.kvm ? " If this host's KVM is at fault, set REPROBOX_KVM=false." : ""));
}

GuestReply Guest::run(const GuestCall& call) {
  if (has_run_) console_.clear();
  has_run_ = true;
  return Exchange(*this, call).run();
}

std::string Guest::ask(const std::string& script, std::string_view action) {
  std::string out;
  std::string err;
  const auto into = [](std::string& text) {
    return [&text](std::string_view bytes) { text += bytes.substr(0, longest_answer - text.size()); };
  };
  const GuestReply reply = run({.script = script, .patience = patience_, .out = into(out), .err = into(err)});
  if (reply.end == GuestReply::End::timed_out) err += fmt::format("It took over {}.", format_duration(patience_));
  if (reply.end != GuestReply::End::exited || reply.status != 0) fail(action, err);
  return out;
}

// The loop devices are given out in order, and never taken back.
std::string Guest::mount(const PackedFolder& folder) {
  if (mounted_.contains(folder.offset)) return mounted_.at(folder.offset);
  const std::string point = fmt::format("/disks/{}", mounted_.size());
  ask(fmt::format("losetup -r -o {1} -f /dev/vda; mkdir {0}; mount -t erofs -o ro,nosuid,nodev /dev/loop{2} {0}", point,
                  folder.offset, mounted_.size()),
      "mount a layer");
  return mounted_[folder.offset] = point;
}

}  // namespace reprobox::images
