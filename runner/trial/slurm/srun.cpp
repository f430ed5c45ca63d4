#include "runner/trial/slurm/srun.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/base/error.hpp"

namespace reprobox::slurm {
namespace {

constexpr std::size_t kept_stderr = 16 * kibibyte;

// Returns whether the stream is still open.
bool append_ready(int fd, std::string& text) {
  std::array<char, 64 * kibibyte> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(fd, buffer.data(), buffer.size()));
  if (count > 0) text.append(buffer.data(), count);
  return count > 0 || (count < 0 && errno == EAGAIN);
}

}  // namespace

Srun::Srun(const Reservation& reservation, const Strings& worker_command) {
  images::Call call{{"srun"}, reservation.variables};
  call.command.insert(call.command.end(), reservation.options.begin(), reservation.options.end());
  call.command.insert(call.command.end(), worker_command.begin(), worker_command.end());
  std::array<int, 2> ends{};
  check(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  input_.reset(ends[0]);
  // A killed srun would leave its job in the queue.
  child_ = std::make_unique<images::Child>(call, Fd(ends[1]), SIGTERM);
  for (const int fd : {child_->out(), child_->err()}) check(::fcntl(fd, F_SETFL, O_NONBLOCK), "set up srun's pipes");
}

void Srun::send(const Json& message) { Json::to_cbor(message, unsent_); }

std::array<pollfd, 3> Srun::watched() const {
  return {{{unsent_.empty() ? -1 : input_.get(), POLLOUT},
           {out_open_ ? child_->out() : -1, POLLIN},
           {err_open_ ? child_->err() : -1, POLLIN}}};
}

std::vector<Reply> Srun::exchange() {
  if (!unsent_.empty()) {
    const ssize_t sent = ::send(input_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0 || (errno != EAGAIN && errno != EINTR)) unsent_.erase(0, sent < 0 ? unsent_.size() : sent);
  }
  err_open_ = err_open_ && append_ready(child_->err(), err_);
  if (err_.size() > kept_stderr) err_.erase(0, err_.size() - kept_stderr);
  out_open_ = out_open_ && append_ready(child_->out(), out_);

  std::vector<Reply> replies;
  for (std::size_t end = out_.find('\n'); end != std::string::npos; end = out_.find('\n')) {
    // A site's prolog and epilog may print here too.
    const Json line = Json::parse(std::string_view(out_).substr(0, end), nullptr, false);
    if (line.contains("confirmed")) replies.push_back(line);
    out_.erase(0, end + 1);
  }
  return replies;
}

void Srun::cancel() { child_->signal(SIGTERM); }

std::string Srun::last_words() const { return trim(last_lines(err_, 6)); }

}  // namespace reprobox::slurm
