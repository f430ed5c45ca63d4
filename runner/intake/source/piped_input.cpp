#include "runner/intake/source/piped_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox {
namespace {

constexpr std::uint64_t largest_input = gibibyte;
// CI systems and ssh leave a pipe open that nobody ever writes to.
constexpr int seconds_to_first_byte = 10;

bool is_ready_within_a_second() {
  std::array<pollfd, 2> awaited{{{STDIN_FILENO, POLLIN}, {interrupt::descriptor(), POLLIN}}};
  ::poll(awaited.data(), awaited.size(), 1000);
  interrupt::stop_if_asked();
  return awaited[0].revents != 0;
}

}  // namespace

bool save_piped_input(const fs::path& file) {
  struct stat status {};
  if (::fstat(STDIN_FILENO, &status) != 0 || S_ISCHR(status.st_mode) || S_ISDIR(status.st_mode)) return false;
  const Fd copy = open_file(file, O_WRONLY | O_CREAT | O_EXCL);
  std::array<char, 64 * kibibyte> buffer{};
  std::uint64_t size = 0;
  for (int seconds_waited = 0;;) {
    if (!is_ready_within_a_second()) {
      if (++seconds_waited == 1)
        progress::note("Reading the piped input to its end, for every trial. If there is none, add </dev/null.");
      if (size > 0 || seconds_waited < seconds_to_first_byte) continue;
      progress::warn(fmt::format("nothing came on stdin in {} s, so the trials get no input", seconds_to_first_byte));
      return false;
    }
    const std::size_t count = read_some(STDIN_FILENO, buffer.data(), buffer.size());
    if (count == 0) return size > 0;
    size += count;
    if (size > largest_input) {
      throw Error(Fault::input, fmt::format("the piped input is past the limit of {}", format_size(largest_input)),
                  "Put it in a file and let the command read that: reprobox bisect -- sh -c 'COMMAND <FILE'");
    }
    write_all(copy.get(), {buffer.data(), count});
  }
}

}  // namespace reprobox
