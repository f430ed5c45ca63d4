// `system.workdir`. The files are put into /work as always, and then moved.
#include "runner/model/surroundings.hpp"
#include "runner/output/export/steps.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::docker {

std::string workdir_steps(const Environment& environment) {
  const std::string workdir = workdir_of(environment);
  if (workdir == work_folder) return "";
  const std::string real = real_workdir_of(environment);
  if (printable_line(workdir + real) != workdir + real) {
    throw Error(Fault::input, fmt::format("a Dockerfile cannot name the folder {}", printable_line(workdir)),
                "It has a control character, or is not UTF-8. `reprobox pack` can carry it.");
  }
  constexpr const char* script =
      "mv /work /.work; mkdir -p \"$1\"; cp -a /.work/. \"$1\"; rm -rf /.work; "
      "[ -e /work ] || ln -s \"$0\" /work";
  const Json move{"/bin/sh", "-ec", script, workdir, real};
  const std::string quoted = replace_all(replace_all(replace_all(workdir, "\\", "\\\\"), "\"", "\\\""), "$", "\\$");
  const std::string pwd = real == workdir ? "" : fmt::format("ENV PWD=\"{}\"\n", quoted);
  return fmt::format("RUN {}\nWORKDIR \"{}\"\n{}", json_text(move), quoted, pwd);
}

}  // namespace reprobox::docker
