#include "sandbox/init/write_guard.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/landlock.hpp"

namespace reprobox::sandbox {

WriteGuard::~WriteGuard() {
  if (!thread_.joinable()) return;
  std::ignore = ::write(stop_.write.get(), "", 1);
  thread_.join();
  for (const fs::path& file : shared_memory_) ::unlink(file.c_str());
}

void WriteGuard::submit() const {
  refuse_writes_outside(writable_);
  const Fd listener = hold_calls(guarded_calls());
  handover_.second.send(nullptr, {listener.get()});
}

void WriteGuard::start() {
  handover_.second = Channel();
  thread_ = std::thread([this] {
    try {
      answer_calls();
    } catch (const std::exception&) {
      // With the listener closed, the held calls fail.
    }
  });
}

void WriteGuard::answer_calls() {
  const auto await = [this](int descriptor) {
    std::array<pollfd, 2> waits{{{descriptor, POLLIN, 0}, {stop_.read.get(), POLLIN, 0}}};
    check(TEMP_FAILURE_RETRY(::poll(waits.data(), waits.size(), -1)), "wait for a system call");
    return (waits[0].revents & POLLIN) != 0 && waits[1].revents == 0;
  };
  const std::optional<Message> message = await(handover_.first.descriptor()) ? handover_.first.receive() : std::nullopt;
  if (!message) return;
  const int listener = message->descriptors.at(0).get();
  while (await(listener)) {
    seccomp_notif held{};
    if (::ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held) < 0) continue;  // its thread was killed
    const std::vector<FileChange> changes = changes_of(held);
    seccomp_notif_resp answer{.id = held.id, .error = -EACCES};
    if (std::all_of(changes.begin(), changes.end(), [this](const FileChange& change) { return allows(change); })) {
      answer = {.id = held.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    }
    ::ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  }
}

// What it allows, Landlock may still refuse.
bool WriteGuard::allows(const FileChange& change) {
  const bool unseen = change.kind == FileChange::Kind::unseen;
  if (!change.path) return !unseen;
  const fs::path& path = *change.path;
  const auto holds_it = [&](const std::string& folder) { return is_beneath(path, folder); };
  if (path.empty() || shared_memory_.contains(path) || std::any_of(writable_.begin(), writable_.end(), holds_it)) {
    return true;
  }
  std::error_code absent;
  const bool exists = fs::exists(fs::symlink_status(path, absent));
  if (!is_beneath(path, "/dev/shm")) return !unseen || !exists;
  if (!exists && !unseen) shared_memory_.insert(path);
  return !exists || change.kind == FileChange::Kind::fresh_name;
}

}  // namespace reprobox::sandbox
