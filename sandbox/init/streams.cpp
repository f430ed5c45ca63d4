#include "sandbox/init/streams.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cstdlib>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {
namespace {

Fd duplicate(const Fd& fd) { return Fd(check(::fcntl(fd.get(), F_DUPFD_CLOEXEC, 0), "duplicate a descriptor")); }

void open_terminal(Fd& inner, Fd& outer, bool for_a_person) {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  outer = Fd(check(::posix_openpt(flags), "open a terminal"));
  check(::unlockpt(outer.get()), "unlock a terminal");
  inner = Fd(check(::ioctl(outer.get(), TIOCGPTPEER, flags), "open a terminal"));
  const winsize size{.ws_row = 24, .ws_col = 80};
  check(::ioctl(outer.get(), TIOCSWINSZ, &size), "size a terminal");
  if (for_a_person) return;
  // The output must compare equal to that of a run without a terminal.
  termios modes{};
  check(::tcgetattr(inner.get(), &modes), "read a terminal's modes");
  modes.c_oflag &= ~static_cast<tcflag_t>(ONLCR);
  check(::tcsetattr(inner.get(), TCSANOW, &modes), "set a terminal's modes");
}

void open_pipe(Fd& read, Fd& write) {
  Pipe pipe = make_pipe();
  read = std::move(pipe.read);
  write = std::move(pipe.write);
}

}  // namespace

Streams make_streams(const Job& job) {
  const Wiring wiring = job.wiring;
  Streams streams;
  auto& [inner, outer] = streams;
  if (wiring == Wiring::pipes || wiring == Wiring::fed_pipes) {
    if (wiring == Wiring::fed_pipes) open_pipe(inner[0], outer[0]);
    open_pipe(outer[1], inner[1]);
    open_pipe(outer[2], inner[2]);
  } else {
    open_terminal(inner[1], outer[1], wiring == Wiring::terminal);
    inner[0] = duplicate(inner[1]);
    outer[0] = duplicate(outer[1]);
    if (wiring == Wiring::own_terminals) open_terminal(inner[2], outer[2], false);
    if (wiring == Wiring::terminal) inner[2] = duplicate(inner[1]);
  }
  if (job.spec.input) open_pipe(inner[0], outer[0]);
  for (Fd* end : {inner.data(), outer.data(), &outer[2]}) {
    if (!*end) *end = open_file("/dev/null", O_RDWR);
  }
  return streams;
}

}  // namespace reprobox::sandbox
