#include "sandbox/launch/supervise.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/launch/disk_watch.hpp"
#include "sandbox/launch/output.hpp"
#include "sandbox/launch/pattern_search.hpp"
#include "sandbox/launch/relay.hpp"

namespace reprobox::sandbox {
namespace {

constexpr Seconds time_to_stop{5};
constexpr Seconds longest_poll{0.2};  // the disk and the window's size send no events

struct Stream {
  explicit Stream(const Job& job) : prefix(job.in_copy ? job.scratch : ""), search(job.spec.patterns) {}

  TextRemover prefix;  // each run has another copy, and their outputs must compare equal
  PatternSearch search;
  BoundedOutput kept;
};

class Supervisor {
 public:
  Supervisor(const Channel& channel, const Job& job, std::vector<Fd> ends)
      : channel_(channel), job_(job), ends_(std::move(ends)) {
    ends_.resize(init_handle + 1);
    for (const Attachment end : {input_end, output_end, error_end}) {
      check(::fcntl(ends_[end].get(), F_SETFL, O_NONBLOCK), "set up a stream");
    }
    if (job.spec.interactive || job.spec.input) input_.emplace(std::move(ends_[input_end]), job);
    if (!job.spec.interactive) deadline_ = job.spec.timeout;
  }

  Outcome run() {
    Outcome outcome = wait_for_report();
    // A pipe holds at most 1 MiB. The bound is for a writer outside any sandbox that we could not kill.
    for (const Attachment end : {output_end, error_end}) {
      for (int reads = 0; reads < 512 && collect(end); ++reads) continue;
    }
    if (job_.spec.keep_writes_in || !job_.scratch.empty() || outcome.kind == Kind::error) wait_for_teardown();
    interrupt::stop_if_asked();
    // A command that ended by itself in the last moment keeps its result.
    if (stopping_ && (outcome.kind == Kind::error || outcome.signal == "SIGKILL")) {
      outcome = {.kind = Kind::timeout,
                 .duration = stopwatch_.elapsed(),
                 .activity = std::move(outcome.activity),
                 .missing = std::move(outcome.missing)};
    }
    if (disk_error_) outcome = *disk_error_;
    for (const Attachment end : {output_end, error_end}) keep(end, {}, true);
    const std::vector<bool> in_out = out_.search.finish();
    const std::vector<bool> in_err = err_.search.finish();
    for (std::size_t index = 0; index < in_out.size(); ++index) {
      if (in_out[index] || in_err[index]) outcome.matched.push_back(job_.spec.patterns[index]);
    }
    outcome.out = out_.kept.text();
    outcome.err = err_.kept.text();
    outcome.truncated = out_.kept.truncated() || err_.kept.truncated();
    outcome.out_sha256 = out_hash_.finish();
    return outcome;
  }

 private:
  Outcome wait_for_report() {
    for (;;) {
      std::array<pollfd, 5> waits{{{channel_.descriptor(), POLLIN, 0},
                                   {ends_[output_end].get(), POLLIN, 0},
                                   {ends_[error_end].get(), POLLIN, 0},
                                   {stopping_ ? -1 : interrupt::descriptor(), POLLIN, 0},
                                   input_ ? input_->waits_for() : pollfd{-1, 0, 0}}};
      const Seconds left = std::clamp(deadline_ - stopwatch_.elapsed(), Seconds(0), longest_poll);
      if (::poll(waits.data(), waits.size(), static_cast<int>(std::ceil(left.count() * 1000))) < 0 && errno != EINTR) {
        throw_errno("wait for the command");
      }
      if (waits[0].revents != 0) {
        const std::optional<Message> report = channel_.receive();
        return report ? report->body.get<Outcome>() : lost_init();
      }
      if (waits[1].revents != 0) collect(output_end);
      if (waits[2].revents != 0) collect(error_end);
      if (input_) input_->step(waits[4].revents != 0);
      if (!stopping_) disk_error_ = disk_.look();
      if (waits[3].revents == 0 && stopwatch_.elapsed() < deadline_ && (stopping_ || !disk_error_)) continue;
      if (stopping_) return lost_init();
      stopping_ = true;
      deadline_ = stopwatch_.elapsed() + time_to_stop;
      ::shutdown(channel_.descriptor(), SHUT_WR);
    }
  }

  // Returns whether there may be more to read at once.
  bool collect(Attachment end) {
    if (!ends_[end]) return false;
    std::array<char, 64 * kibibyte> buffer;
    const ssize_t count = TEMP_FAILURE_RETRY(::read(ends_[end].get(), buffer.data(), buffer.size()));
    if (count == 0 || (count < 0 && errno != EAGAIN)) ends_[end].reset();  // a terminal ends with EIO
    if (count <= 0) return false;
    keep(end, {buffer.data(), static_cast<std::size_t>(count)}, false);
    return true;
  }

  void keep(Attachment end, std::string_view read, bool last) {
    Stream& stream = end == output_end ? out_ : err_;
    const std::string bytes = stream.prefix.pass(read, last);
    stream.kept.add(bytes);
    stream.search.add(bytes);
    if (end == output_end) out_hash_.add(bytes);
    if (job_.spec.interactive) write_all(end == output_end ? STDOUT_FILENO : STDERR_FILENO, bytes);
  }

  // Process 1 takes its namespace with it, and its mounts are gone by the time it has ended.
  void wait_for_teardown() const {
    if (!ends_[init_handle]) return;
    ::syscall(SYS_pidfd_send_signal, ends_[init_handle].get(), SIGKILL, nullptr, 0);
    pollfd ended{ends_[init_handle].get(), POLLIN, 0};
    TEMP_FAILURE_RETRY(::poll(&ended, 1, -1));
  }

  const Channel& channel_;
  const Job& job_;
  std::vector<Fd> ends_;
  Stopwatch stopwatch_;
  Seconds deadline_ = Seconds::max();
  bool stopping_ = false;
  DiskWatch disk_{job_};
  std::optional<Outcome> disk_error_;
  std::optional<InputRelay> input_;
  Stream out_{job_};
  Stream err_{job_};
  Sha256 out_hash_;
};

}  // namespace

Outcome lost_init() {
  return {.kind = Kind::error,
          .error = "the sandbox was killed from outside",
          .remedy = "If `dmesg` says that the machine ran out of memory, try a lower -j."};
}

std::optional<Outcome> supervise(const Channel& channel, const Job& job) {
  std::array<pollfd, 2> waits{{{channel.descriptor(), POLLIN, 0}, {interrupt::descriptor(), POLLIN, 0}}};
  check(TEMP_FAILURE_RETRY(::poll(waits.data(), waits.size(), -1)), "wait for the sandbox");
  if (waits[0].revents == 0) interrupt::stop_if_asked();
  std::optional<Message> first = channel.receive();
  if (!first) return std::nullopt;
  if (!first->body.is_null()) return first->body.get<Outcome>();
  return Supervisor(channel, job, std::move(first->descriptors)).run();
}

}  // namespace reprobox::sandbox
