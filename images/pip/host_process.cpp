#include "images/pip/host_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <re2/re2.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::embedded {
std::string_view pip_host_explain();
std::string_view pip_host_files();
std::string_view pip_host_finder();
std::string_view pip_host_index();
std::string_view pip_host_main();
std::string_view pip_host_metadata();
std::string_view pip_host_requirements();
std::string_view pip_host_resolver();
std::string_view pip_host_solve();
std::string_view pip_host_web();
}  // namespace reprobox::embedded

namespace reprobox::images::pip {
namespace {

constexpr int pip_is_missing = 3;
constexpr std::string_view starter = R"(import sys
try:
    import pip
    assert sys.version_info >= (3, 7) and tuple(map(int, pip.__version__.split(".")[:2])) >= (21, 2)
except (ImportError, AssertionError):
    sys.exit(3)
import host_main
host_main.main()
)";
constexpr std::string_view answer_mark = "answer ";

// False for any other line.
bool show_download(const std::string& line) {
  static const RE2 download(R"(downloading (\d+) (.*))");
  std::uint64_t size = 0;
  std::string name;
  if (!RE2::FullMatch(line, download, &size, &name)) return false;
  const std::string text =
      size == 0 ? "Downloading " + name : fmt::format("Downloading {} ({})", name, format_size(size));
  (size > 50 * mebibyte ? progress::note : progress::status)(text);
  return true;
}

// The lines that have become whole. At the end of the stream, poll is told to ignore it.
Strings read_lines(pollfd& stream, std::string& unfinished) {
  if (stream.revents == 0) return {};
  std::array<char, 65536> buffer;
  const std::size_t count = read_some(stream.fd, buffer.data(), buffer.size());
  if (count == 0) stream.fd = -1;
  unfinished.append(buffer.data(), count);
  const std::size_t whole = count == 0 ? unfinished.size() : unfinished.rfind('\n') + 1;
  Strings lines = split(std::string_view(unfinished).substr(0, whole), "\n");
  unfinished.erase(0, whole);
  return lines;
}

}  // namespace

void write_host_scripts(const fs::path& folder) {
  using namespace embedded;
  const std::map<std::string, std::string_view> scripts{{"start", starter},
                                                        {"host_explain", pip_host_explain()},
                                                        {"host_files", pip_host_files()},
                                                        {"host_finder", pip_host_finder()},
                                                        {"host_index", pip_host_index()},
                                                        {"host_main", pip_host_main()},
                                                        {"host_metadata", pip_host_metadata()},
                                                        {"host_requirements", pip_host_requirements()},
                                                        {"host_resolver", pip_host_resolver()},
                                                        {"host_solve", pip_host_solve()},
                                                        {"host_web", pip_host_web()}};
  for (const auto& [name, text] : scripts) {
    write_all(open_file(folder / (name + ".py"), O_WRONLY | O_CREAT | O_EXCL).get(), text);
  }
}

Json HostProcess::ask(const Json& question) {
  if (child_) return exchange(question).value();
  // The first Python may be a virtual environment without pip.
  const char* path = std::getenv("PATH");
  for (const std::string& bin : split(path != nullptr ? path : "/usr/bin", ":")) {
    const std::string python = bin + "/python3";
    if (!bin.starts_with('/') || !find_program(python)) continue;
    Call call;
    call.command = {python, "-E", scripts_ / "start.py"};
    call.folder = scripts_;
    // It gets no signal, as it may outlive this thread. It ends by itself when its input does.
    child_.emplace(call, Fd(), 0);
    if (std::optional<Json> answer = exchange(question)) return std::move(*answer);
  }
  throw Error(Fault::machine, "pip packages need pip 21.2 or later on this machine, and no python3 on PATH has it",
              "Install it with `sudo apt install python3-pip` or `python3 -m ensurepip --upgrade`.");
}

std::optional<Json> HostProcess::exchange(const Json& question) {
  Child& child = child_.value();
  child.send(json_text(question) + "\n");
  std::array<pollfd, 3> watched{{{child.err(), POLLIN}, {child.out(), POLLIN}, {interrupt::descriptor(), POLLIN}}};
  std::array<std::string, 2> unfinished;
  Strings complaints;
  while (watched[0].fd >= 0 || watched[1].fd >= 0) {
    check(TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1)), "wait for pip");
    interrupt::stop_if_asked();
    for (std::string& line : read_lines(watched[0], unfinished[0])) {
      if (!show_download(line)) complaints.push_back(std::move(line));
    }
    for (const std::string& line : read_lines(watched[1], unfinished[1])) {
      if (!line.starts_with(answer_mark)) continue;
      progress::status("");
      return std::make_optional<Json>(parse_json(line.substr(answer_mark.size()), "the answer of pip"));
    }
  }
  if (child.wait() == pip_is_missing) return std::nullopt;
  throw Error(Fault::machine, "the host's pip failed:\n" + without_logins(last_lines(join(complaints, "\n"), 6)),
              "Check that `python3 -m pip download six` works.");
}

}  // namespace reprobox::images::pip
