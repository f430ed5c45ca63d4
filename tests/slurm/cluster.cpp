#include "cluster.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "sandbox/base/fd.hpp"

namespace reprobox::tests {
namespace {

constexpr std::string_view configuration = R"(ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={controller_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={uid}
SlurmdUser={uid}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/%n.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=n1 NodeHostname={host} NodeAddr={address} Port={first_port} CPUs=2
NodeName=n2 NodeHostname={host} NodeAddr={address} Port={second_port} CPUs=2
PartitionName=main Nodes=n1,n2 Default=YES
)";

std::string host_name() { return trim(images::call({{"uname", "-n"}}).out); }

// Slurm listens on the address of the machine's name, or else on every address.
std::string host_address() {
  const Strings words = split(images::call({{"getent", "-A", "ahostsv4", host_name()}}).out);
  return words.empty() ? "" : words[0];
}

// Below the range that the kernel hands out, so that no connection takes it before its daemon does.
int free_port() {
  std::random_device random;
  while (true) {
    const int port = std::uniform_int_distribution(20000, 32000)(random);
    const Fd socket(check(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"));
    const sockaddr_in address{AF_INET, htons(port), {::inet_addr(host_address().c_str())}};
    if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return port;
  }
}

}  // namespace

std::optional<std::string> Cluster::obstacle() {
  for (const char* program : {"munged", "slurmctld", "slurmd", "srun"}) {
    if (!have_program(program)) return fmt::format("{} is missing: ./dev install servers", program);
  }
  if (!host_address().starts_with("127."))
    return "Slurm would listen beyond loopback, as this machine's name leads there";
  return std::nullopt;
}

Cluster::Cluster(const Strings& second_node_prefix) {
  write_configuration();
  const std::string folder = folder_.path();
  // Their logs are in the folder, and nobody would empty their pipes.
  const auto start = [&](const std::string& command) {
    daemons_.emplace_front(client({"sh", "-c", "PATH=$PATH:/usr/sbin; exec " + command + " >/dev/null 2>&1"}));
  };
  start(shell_command({"munged", "--foreground", "--force", "--socket=" + folder + "/munge.socket",
                       "--key-file=" + folder + "/munge.key", "--pid-file=" + folder + "/munge.pid",
                       "--seed-file=" + folder + "/munge.seed"}));
  EXPECT_TRUE(eventually([&] { return fs::exists(folder + "/munge.socket"); }));
  start("slurmctld -D");
  EXPECT_TRUE(eventually([&] { return fs::exists(folder + "/state/clustername"); }));
  start("slurmd -D -N n1");
  start(shell_command(second_node_prefix) + " slurmd -D -N n2");
  const Strings list_idle{"sinfo", "--noheader", "--Node", "--responding", "--format=%t"};
  if (!eventually([&] { return images::call(client(list_idle)).out == "idle\nidle\n"; })) {
    throw Error(Fault::machine,
                "Slurm did not start:\n" + images::call({{"sh", "-c", "tail " + folder + "/*.log"}}).out);
  }
}

Cluster::~Cluster() {
  // A step's own daemon outlives slurmd.
  for (const std::string& job : jobs()) images::call(client({"scancel", job}));
  eventually([&] { return jobs("pending,running,completing").empty(); });
}

void Cluster::write_configuration() const {
  using fmt::arg;
  const fs::path& folder = folder_.path();
  std::random_device random;
  std::string key;
  while (key.size() < 64) key += std::to_string(random());
  write_file(folder / "munge.key", key, 0600);
  write_file(folder / "slurm.conf",
             fmt::format(configuration, arg("host", split(host_name(), ".").at(0)), arg("address", host_address()),
                         arg("uid", ::geteuid()), arg("folder", folder.native()), arg("controller_port", free_port()),
                         arg("first_port", free_port()), arg("second_port", free_port())));
  for (const char* name : {"state", "n1", "n2"}) fs::create_directory(folder / name);
}

images::Call Cluster::client(const Strings& command) const {
  return {command, {{"SLURM_CONF", folder_.path() / "slurm.conf"}, {"SLURM_JOB_ID", std::nullopt}}};
}

Strings Cluster::jobs(const std::string& states) const {
  return split(images::call(client({"squeue", "--noheader", "--format=%i", "--states=" + states})).out);
}

pid_t Cluster::task_of(const std::string& job) const {
  images::Call list = client({"scontrol", "listpids", job});
  list.variables["SLURMD_NODENAME"] = trim(images::call(client({"squeue", "-h", "--format=%N", "--job", job})).out);
  for (const std::string& line : split_lines(images::call(list).out)) {
    // PID JOBID STEPID LOCALID GLOBALID
    if (const Strings words = split(line); words.size() == 5 && words[3] == "0") return std::stoi(words[0]);
  }
  throw Error(Fault::machine, "job " + job + " has no task");
}

}  // namespace reprobox::tests
