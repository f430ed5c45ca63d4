#include "sandbox/init/call_listener.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <tuple>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {

void CallListener::hand_over(const Fd& listener) const { handover_.second.send(nullptr, {listener.get()}); }

void CallListener::start(Decision decide) {
  handover_.second = Channel();
  thread_ = std::thread([this, decision = std::move(decide)] {
    try {
      answer_calls(decision);
    } catch (const std::exception&) {
      // With the listener closed, the held calls fail.
    }
  });
}

void CallListener::stop() {
  if (!thread_.joinable()) return;
  std::ignore = ::write(stop_.write.get(), "", 1);
  thread_.join();
}

void CallListener::answer_calls(const Decision& decide) const {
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
    seccomp_notif_resp answer{.id = held.id, .error = -EACCES};
    if (decide(changes_of(held))) answer = {.id = held.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ::ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  }
}

}  // namespace reprobox::sandbox
