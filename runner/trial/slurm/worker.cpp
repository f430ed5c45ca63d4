#include "runner/trial/slurm/worker.hpp"

#include <poll.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <istream>
#include <mutex>
#include <thread>

#include "runner/formats/manifest/reader.hpp"
#include "runner/formats/record/new_record.hpp"
#include "runner/trial/slurm/messages.hpp"
#include "runner/trial/slurm/node_folder.hpp"
#include "runner/trial/slurm/supplies.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"

namespace reprobox::slurm {
namespace {

// Standard input, which also ends when a signal arrives.
class Orders : public std::streambuf {
 public:
  std::optional<Json> next() {
    std::istream stream(this);
    Json message = Json::from_cbor(stream, /*strict=*/false, /*allow_exceptions=*/false);
    return message.is_discarded() ? std::nullopt : std::make_optional<Json>(std::move(message));
  }

 private:
  int_type underflow() override {
    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {interrupt::descriptor(), POLLIN}}};
    check(TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1)), "wait for orders");
    const std::size_t count = interrupt::received() != 0 ? 0 : read_some(STDIN_FILENO, buffer_.data(), buffer_.size());
    setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_[0]);
  }

  std::array<char, 64 * kibibyte> buffer_{};
};

class Replies {
 public:
  // After a signal nothing is said, since the signal may be what ended a trial.
  void send(const Reply& reply) {
    const std::string line = json_text(reply) + '\n';
    const std::scoped_lock lock(mutex_);
    if (interrupt::received() == 0) write_all(STDOUT_FILENO, line);
    troubled_ = troubled_ || (reply.trouble && interrupt::received() == 0);
  }

  // Runs `action`. If that throws, reports it and stops the worker.
  void guard(const std::function<void()>& action) {
    try {
      action();
      return;
    } catch (const std::exception& thrown) {
      const Error error = as_error(thrown);
      send({.trouble = Trouble{error.fault() == Fault::input, error.what(), error.remedy()}});
    }
    stop();
  }

  // Ends the running trials, as Ctrl-C does. A second signal would end the process.
  void stop() {
    const std::scoped_lock lock(mutex_);
    if (interrupt::received() == 0) ::raise(SIGTERM);
  }

  bool troubled() const { return troubled_; }

 private:
  std::mutex mutex_;
  bool troubled_ = false;
};

// A thread for each slot.
class Slots {
 public:
  Slots(std::size_t count, Executor& executor, Replies& replies) : executor_(executor), replies_(replies) {
    for (std::size_t i = 0; i < count; ++i) {
      threads_.emplace_back([this](const std::stop_token& stop) { replies_.guard([&] { work(stop); }); });
    }
  }

  void add(std::size_t id, Trial trial) {
    const std::scoped_lock lock(mutex_);
    queue_.emplace_back(id, std::move(trial));
    queued_.notify_one();
  }

 private:
  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (queued_.wait(lock, stop, [&] { return !queue_.empty(); })) {
      const std::pair<std::size_t, Trial> next = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      executor_.run({&next.second, 1}, [&](std::size_t, TrialResult result) {
        replies_.send({.id = next.first, .outcome = std::move(result.outcome), .phase = result.phase});
      });
      lock.lock();
    }
  }

  Executor& executor_;
  Replies& replies_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<std::pair<std::size_t, Trial>> queue_;
  std::vector<std::jthread> threads_;
};

void follow_orders(Orders& orders, Replies& replies, const WorkerSetup& setup, images::Store& store, Slots& slots) {
  std::shared_ptr<const images::Pins> pins;
  while (const std::optional<Json> message = orders.next()) {
    auto order = message->get<Order>();
    if (order.confirm) {
      replies.send({.id = order.id, .confirmed = true});
      continue;
    }
    if (order.pins) {
      pins = std::make_shared<const images::Pins>(std::move(*order.pins));
      take_supplies(setup.supplies, images::package_files(*pins), store);
    }
    slots.add(order.id,
              {pins, std::move(order.environment), order.timeout, order.watch, order.removed, {}, order.only_tests});
  }
}

void work_on(const WorkerSetup& setup, Orders& orders, Replies& replies, const MakeLocalExecutor& make_executor) {
  std::optional<NodeFolder> folder;
  images::Store store(setup.store ? fs::path(*setup.store) : folder.emplace(fs::temp_directory_path()).store());
  sandbox::Launcher launcher;
  images::Builder builder({.store = store, .launcher = launcher, .grants = {setup.grants}, .offline = true});
  Conditions conditions{read_resolved_manifest(setup.manifest, "the orders"), setup.mode};
  conditions.manifest.folder = setup.folder;
  take_supplies(setup.supplies, stored_files(conditions.manifest), store);
  const std::unique_ptr<Executor> executor = make_executor(builder, conditions);
  Slots slots(setup.slots, *executor, replies);
  replies.guard([&] { follow_orders(orders, replies, setup, store, slots); });
  replies.stop();
}

}  // namespace

bool serve(const MakeLocalExecutor& make_executor) {
  Orders orders;
  Replies replies;
  const char* node = std::getenv("SLURMD_NODENAME");
  if (node == nullptr) {
    throw Error(Fault::input, "a worker is for Slurm to start", "Add `--on slurm` to run, bisect or explore.");
  }
  replies.send({.node = node, .host = this_host()});
  replies.guard([&] {
    if (const std::optional<Json> setup = orders.next()) work_on(*setup, orders, replies, make_executor);
  });
  return !replies.troubled();
}

}  // namespace reprobox::slurm
