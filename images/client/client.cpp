#include "images/client/client.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "images/client/child.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"

namespace reprobox::images {
namespace {

std::string how_to_get(std::string_view name) {
  if (name == "micromamba") return "Install micromamba (see mamba.readthedocs.io) and put it on PATH.";
  if (name == "skopeo") return "Install the skopeo package, as with `sudo apt install skopeo`.";
  return fmt::format("Install {} and put it on PATH.", name);
}

Fd file_holding(std::string_view content) {
  Fd file(check(::memfd_create("input", MFD_CLOEXEC), "make a file in memory"));
  write_all(file.get(), content);
  check(::lseek(file.get(), 0, SEEK_SET), "rewind a file in memory");
  return file;
}

struct Stream {
  std::string& text;
  std::size_t reported = 0;

  // False at its end.
  bool read_from(int fd, const Call& call) {
    std::array<char, 65536> buffer;
    const std::size_t count = read_some(fd, buffer.data(), buffer.size());
    text.append(buffer.data(), count);
    while (call.on_line && reported < text.size()) {
      const std::size_t end = text.find('\n', reported);
      if (end == std::string::npos && count > 0) break;
      call.on_line(std::string_view(text).substr(reported, end - reported));
      reported = end == std::string::npos ? text.size() : end + 1;
    }
    return count > 0;
  }
};

}  // namespace

std::optional<fs::path> find_program(std::string_view name) {
  const char* path = std::getenv("PATH");
  const Strings folders = contains(name, "/") ? Strings{"."} : split(path != nullptr ? path : "/usr/bin:/bin", ":");
  for (const std::string& folder : folders) {
    const fs::path candidate = fs::path(folder) / name;
    if (::access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

fs::path require_program(std::string_view name) {
  if (std::optional<fs::path> program = find_program(name)) return *program;
  throw Error(Fault::machine, fmt::format("{} is needed, and is not on PATH", name), how_to_get(name));
}

Reply call(const Call& call) {
  Stopwatch stopwatch;
  std::uint64_t work_done = 0;
  Child child(call, file_holding(call.input));
  Reply reply;
  std::array<Stream, 2> streams{{{reply.out}, {reply.err}}};
  std::array<pollfd, 3> watched{{{child.out(), POLLIN}, {child.err(), POLLIN}, {interrupt::descriptor(), POLLIN}}};
  while (true) {
    // A helper that we may not kill can hold the pipes open, so their end is not the only one.
    const std::optional<int> status = child.status();
    const bool closed = watched[0].fd < 0 && watched[1].fd < 0;
    const int pause_ms = status ? 0 : closed ? 1 : 100;
    const long ready = check(TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), pause_ms)), "wait for a client");
    interrupt::stop_if_asked();
    if (status && ready == 0) {
      reply.status = *status;
      return reply;
    }
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (watched[i].revents != 0 && !streams[i].read_from(watched[i].fd, call)) watched[i].fd = -1;
    }
    if (const std::uint64_t now = call.work_done ? call.work_done() : 0; std::exchange(work_done, now) != now) {
      stopwatch = {};
    }
    if (call.timeout && stopwatch.elapsed() > *call.timeout) {
      throw Error(
          Fault::machine,
          trim(fmt::format("{} {} in {}\n{}", call.command[0], call.work_done ? "got no further" : "did not finish",
                           format_duration(*call.timeout), last_lines(reply.err, 5))),
          "Check the network and try again.");
    }
  }
}

}  // namespace reprobox::images
