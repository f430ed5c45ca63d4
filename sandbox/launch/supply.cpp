#include "sandbox/launch/supply.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::size_t most_spares = 8;

bool has_news(int descriptor, short events) {
  pollfd wait{descriptor, events, 0};
  return ::poll(&wait, 1, 0) > 0;
}

// The Job that builds the same root ahead of time. Null if the root shows files of the host, which may change.
Json root_of(Job job) {
  Spec& spec = job.spec;
  const auto is_copy = [](const Placement& placement) { return placement.kind == Placement::Kind::copy; };
  if (spec.mode != Mode::sandbox || spec.host_root || spec.network || spec.keep_writes_in || !job.scratch.empty() ||
      !spec.mounts.empty() || spec.command.empty() ||
      std::any_of(spec.placements.begin(), spec.placements.end(), is_copy)) {
    return {};
  }
  job.ahead = true;
  job.cpus.clear();
  spec.command = {""};
  spec.variables.clear();
  spec.patterns.clear();
  spec.timeout = {};
  spec.watch = Watch::none;
  Json root = job;
  // A layer never changes, but a damaged one is built again under the same name.
  for (const std::string& layer : spec.layers) {
    struct stat status {};
    if (::stat(layer.c_str(), &status) < 0) return {};
    root["layer_versions"].push_back(status.st_ino ^
                                     (status.st_ctim.tv_sec * 1'000'000'000ULL + status.st_ctim.tv_nsec));
  }
  return root;
}

}  // namespace

Channel InitSupply::start(const Job& job, const std::vector<int>& descriptors) {
  const Blank blank = blank_for(job.spec);
  Json root = root_of(job);
  Channel channel = take(blank, root);
  channel.send(job, descriptors);

  const std::lock_guard lock(mutex_);
  // Most processes run one command or many. Building takes longer than a short command, so two are kept under way.
  keep_spares(std::min<std::size_t>(started_++, 2), blank, root);
  // A root that was used twice running is likely to be used again.
  for (Spare& spare : spares_) {
    if (root.is_null() || root != last_root_ || spare.blank != blank || !spare.root.is_null()) continue;
    spare.root = root;
    spare.channel.send(root);
  }
  last_root_ = std::move(root);
  return channel;
}

void InitSupply::prepare(const Blank& blank) {
  const std::lock_guard lock(mutex_);
  keep_spares(1, blank, {});
}

Channel InitSupply::take(const Blank& blank, const Json& root) {
  const std::lock_guard lock(mutex_);
  // A spare sees the host's mounts as they were when it was made.
  if (has_news(mount_table_.get(), POLLPRI)) spares_.clear();
  const auto spare =
      std::find_if(spares_.begin(), spares_.end(), [&](const Spare& it) { return it.serves(blank, root); });
  if (spare == spares_.end()) return order(blank);
  Channel channel = std::move(spare->channel);
  spares_.erase(spare);
  // One that speaks before it has a job has failed or died.
  return has_news(channel.descriptor(), POLLIN) ? order(blank) : std::move(channel);
}

void InitSupply::keep_spares(std::size_t count, const Blank& blank, const Json& root) {
  const auto serves = [&](const Spare& spare) { return spare.serves(blank, root); };
  for (std::size_t ready = std::count_if(spares_.begin(), spares_.end(), serves); ready < count; ++ready) {
    if (!mount_table_) mount_table_ = open_file("/proc/self/mounts", O_RDONLY);
    if (spares_.size() == most_spares) spares_.pop_front();
    spares_.push_back({blank, order(blank), Json()});
  }
}

Channel InitSupply::order(const Blank& blank) {
  std::optional<Server>& server = servers_.at(blank.confined ? 1 : 0);
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!server) server.emplace(blank.confined);
    if (std::optional<Channel> channel = server->order(blank)) return std::move(*channel);
    server.reset();
  }
  throw Error(Fault::machine, "the launcher keeps dying");
}

}  // namespace reprobox::sandbox
