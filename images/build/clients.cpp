#include "images/build/clients.hpp"

#include "images/apt/apt_client.hpp"
#include "images/client/client.hpp"
#include "images/client/configuration.hpp"
#include "images/vm/machines.hpp"

namespace reprobox::images {
namespace {

using sandbox::Facility;

Facility attempt(const std::string& name, bool required, const std::function<std::string()>& action) {
  try {
    return {.name = name, .works = true, .required = required, .detail = action()};
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    return {.name = name, .required = required, .detail = error.what(), .remedy = error.remedy()};
  } catch (const fs::filesystem_error& error) {
    return {.name = name, .required = required, .detail = error.what()};
  }
}

std::string version_line(const Strings& command, const std::string& remedy) {
  const Reply reply = call({.command = command, .timeout = std::chrono::seconds(30)});
  if (reply.status != 0 || trim(reply.out).empty()) {
    throw Error(Fault::machine, fmt::format("`{}` failed: {}", shell_command(command), trim(last_lines(reply.err, 2))),
                remedy);
  }
  return first_line(trim(reply.out));
}

std::string try_store(Store& store) {
  const Fd locked = store.lock("doctor");
  write_file(store.scratch().path() / "probe", "probe", 0644, Durability::cache);
  store.add_text("probe");
  const std::uint64_t available = fs::space(store.cache_folder()).available;
  return fmt::format("{}, {} free{}", store.cache_folder().native(), format_size(available),
                     available < 256 * mebibyte ? ", and a Debian root takes about 250 MiB" : "");
}

std::string try_configuration() {
  const std::optional<fs::path> file = configuration_file();
  return file ? fmt::format("{} sets {}", file->native(), counted(read_configuration(*file).size(), "value"))
              : "no file";
}

std::string try_skopeo() { return version_line({"skopeo", "--version"}, "Install skopeo again."); }

std::string try_roots(const DebianRelease& release) {
  const std::optional<Error> obstacle = obstacle_to_host_apt(release, sandbox::host_arch());
  if (obstacle && !find_program("skopeo")) throw Error(*obstacle);
  if (obstacle) return "from the official image, with " + try_skopeo();
  return fmt::format("{}, from {}", version_line({"apt-get", "--version"}, "Repair apt."),
                     without_logins(mirrors_on_host(release, sandbox::host_arch()).main));
}

std::string try_pip() {
  const auto version_with = [](const char* python) {
    const std::string line =
        version_line({python, "-E", "-m", "pip", "--version"}, "Install it with `sudo apt install python3-pip`.");
    return line.substr(0, line.find(" from "));
  };
  try {
    return version_with("python3");
  } catch (const Error&) {
    return version_with("/usr/bin/python3");  // the first may be a virtual environment without pip
  }
}

}  // namespace

std::vector<Facility> try_store_and_clients(Store& store) {
  return {
      attempt("store", true, [&] { return try_store(store); }),
      attempt("configuration", true, try_configuration),
      attempt("Debian roots", true,
              [] {
                return try_roots({"debian", "bookworm"});
              }),
      attempt("Ubuntu roots", false,
              [] {
                return try_roots({"ubuntu", "noble"});
              }),
      attempt("skopeo", false, try_skopeo),
      attempt("micromamba", false,
              [] {
                return version_line({"micromamba", "--version"}, "Install micromamba again.");
              }),
      attempt("pip", false, try_pip),
      attempt("virtual machines", false, describe_vm_support),
  };
}

}  // namespace reprobox::images
