#include "tests/program/program.hpp"
#include <sys/auxv.h>
#include <sys/utsname.h>

namespace reprobox::tests {

std::ostream& operator<<(std::ostream& stream, const Ran& ran) {
  return stream << "exit " << ran.status << "\nstdout:\n" << ran.out.substr(0, 4000) << "\nstderr:\n" << ran.err;
}

void ProgramTest::write_manifest(std::string_view rest) const {
  write("manifest.yaml", std::string("os: debian:bookworm\n").append(rest));
}

images::Call ProgramTest::call_of(const Strings& arguments) const {
  images::Call call{.command = {program()}, .variables = variables, .folder = folder()};
  call.command.insert(call.command.end(), arguments.begin(), arguments.end());
  return call;
}

std::vector<Strings> cause_ids(const Json& record) {
  std::vector<Strings> causes;
  for (const Json& cause : record.at("bisect").at("causes")) {
    Strings& ids = causes.emplace_back();
    for (const Json& delta : cause) ids.push_back(delta.at("id"));
    std::ranges::sort(ids);
  }
  std::ranges::sort(causes);
  return causes;
}

fs::path example(const std::string& name) { return source_folder() / "manifests" / name / "manifest.yaml"; }

std::optional<std::string> obstacle_to_guests() {
  if (::getauxval(AT_BASE) != 0) return "a guest has no libraries, and this build is not static";
  utsname names{};
  if (::uname(&names) < 0 || std::string_view(names.machine) != "x86_64") return "its scripts are for amd64";
  for (const std::string name : {"qemu-system-x86_64", "mkfs.erofs"}) {
    if (!have_program(name)) return name + " is not installed";
  }
  return std::nullopt;
}

}  // namespace reprobox::tests
