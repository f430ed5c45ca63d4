#include "runner/trial/slurm/slurm_executor.hpp"

#include <sys/resource.h>

#include <cstdlib>
#include <numeric>

#include "runner/formats/manifest/writer.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "runner/trial/slurm/supplies.hpp"
#include "runner/trial/slurm/worker_pool.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace slurm {
namespace {

Variables allocation_variables() {
  Variables variables;
  for (const char* name : {"SLURM_JOB_ID", "SLURM_JOB_CPUS_PER_NODE", "SLURM_CPUS_PER_TASK"}) {
    if (const char* value = std::getenv(name)) variables[name] = value;
  }
  return variables;
}

// Not the store, which must be on a local disk wherever homes are on NFS.
fs::path shared_folder() {
  if (const std::optional<std::string> chosen = images::configured("slurm_shared")) return fs::absolute(*chosen);
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home != '/') {
    throw Error(Fault::machine, "HOME is not set, so there is no folder to share with the nodes",
                "Set REPROBOX_SLURM_SHARED to a folder that they can read.");
  }
  return fs::path(home) / ".cache/reprobox-slurm";
}

std::optional<std::string> store_on_nodes() {
  std::optional<std::string> chosen = images::configured("slurm_store");
  if (chosen && !chosen->starts_with('/')) {
    throw Error(Fault::input, fmt::format("REPROBOX_SLURM_STORE is `{}`, which is not an absolute path", *chosen),
                "Name a folder on the nodes' own disks, such as /scratch/me/reprobox.");
  }
  return chosen;
}

// Each srun takes three descriptors, so a few hundred pass the usual soft limit.
void allow_many_descriptors() {
  rlimit limit{};
  check(::getrlimit(RLIMIT_NOFILE, &limit), "read the limit on open files");
  limit.rlim_cur = limit.rlim_max;
  check(::setrlimit(RLIMIT_NOFILE, &limit), "raise the limit on open files");
}

class SlurmExecutor final : public Executor {
 public:
  SlurmExecutor(images::Builder& builder, const Conditions& conditions, std::vector<Reservation> reservations)
      : builder_(builder), reservations_(std::move(reservations)), supplies_(shared_folder()) {
    supplies_.add(builder.context().store, stored_files(conditions.manifest));
    setup_ = {.manifest = manifest_json(conditions.manifest),
              .folder = conditions.manifest.folder,
              .mode = conditions.mode,
              .grants = builder.context().grants.given,
              .supplies = supplies_.folder(),
              .store = store_on_nodes()};
  }

  std::size_t width() const override {
    return std::transform_reduce(reservations_.begin(), reservations_.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&Reservation::slots));
  }

  Seconds time_queued() const override { return pool_ ? pool_->time_queued() : Seconds(); }
  void limit_time_queued(Seconds longest) override { longest_queued_ = longest; }
  std::map<std::string, HostFacts> nodes() const override { return nodes_; }

  void run(std::span<const Trial> trials, const Done& done) override {
    std::deque<std::size_t> waiting;
    for (std::size_t index = 0; index < trials.size(); ++index) {
      try {
        supply(trials[index].pins);
        waiting.push_back(index);
      } catch (const Error& error) {
        if (error.fault() != Fault::environment) throw;
        done(index, {{.error = error.what(), .remedy = error.remedy()}});
      }
    }
    if (waiting.empty()) return;
    // If this throws, the pool goes, and its jobs with it.
    std::unique_ptr<WorkerPool> pool = pool_ ? std::move(pool_) : start_workers();
    pool->run(trials, std::move(waiting), std::bind_front(&SlurmExecutor::deliver, this, std::cref(done)), nodes_);
    pool_ = std::move(pool);
  }

 private:
  // The nodes are offline, so whatever a trial needs is fetched here.
  void supply(const std::shared_ptr<const images::Pins>& pins) {
    if (!pins || pins == supplied_ || setup_.mode != sandbox::Mode::sandbox) return;
    builder_.fetch({*pins});
    supplies_.add(builder_.context().store, images::package_files(*pins));
    supplied_ = pins;
  }

  std::unique_ptr<WorkerPool> start_workers() {
    allow_many_descriptors();
    progress::note(fmt::format("Asking Slurm for {}, to run {} at once", counted(reservations_.size(), "worker"),
                               counted(width(), "trial")));
    return std::make_unique<WorkerPool>(reservations_, supplies_.worker_command(), setup_, longest_queued_);
  }

  void deliver(const Done& done, std::size_t index, TrialResult result) {
    if (result.outcome.signal == "SIGKILL" && result.outcome.kind == sandbox::Kind::crash) {
      progress::warn("a script died of SIGKILL, which is also how a job's memory limit shows");
    }
    done(index, std::move(result));
  }

  images::Builder& builder_;
  std::vector<Reservation> reservations_;
  Supplies supplies_;
  WorkerSetup setup_;
  std::shared_ptr<const images::Pins> supplied_;
  std::map<std::string, HostFacts> nodes_;
  std::optional<Seconds> longest_queued_;
  std::unique_ptr<WorkerPool> pool_;
};

}  // namespace
}  // namespace slurm

std::unique_ptr<Executor> make_slurm_executor(images::Builder& builder, const Conditions& conditions,
                                              std::optional<std::size_t> jobs) {
  if (!images::find_program("srun")) {
    throw Error(Fault::machine, "--on slurm needs Slurm, and srun is not on PATH",
                "Run reprobox on a cluster's login node, or leave out --on to run the trials here.");
  }
  if (conditions.input) {
    throw Error(Fault::input, "piped input cannot be given to trials on Slurm",
                "Put it in a file and let the command read that, or add </dev/null.");
  }
  // A missing grant is refused here, before any job is asked for.
  require_grants(conditions.manifest, builder.context().grants);
  const Strings options = split(images::configured("slurm_options").value_or(""));
  return std::make_unique<slurm::SlurmExecutor>(builder, conditions,
                                                slurm::plan_reservations(slurm::allocation_variables(), jobs, options));
}

}  // namespace reprobox
