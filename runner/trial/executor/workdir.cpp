#include "runner/trial/executor/workdir.hpp"

#include <algorithm>

#include "runner/model/surroundings.hpp"

namespace reprobox {

void set_pwd(sandbox::Spec& spec) {
  std::erase_if(spec.variables, [](const std::string& variable) { return variable.starts_with("PWD="); });
  spec.variables.push_back("PWD=" + spec.folder);
}

void move_to_workdir(const Environment& environment, const images::Image& image, sandbox::Spec& spec) {
  spec.folder = workdir_of(environment);
  if (spec.folder == work_folder) return;
  const std::string real = real_workdir_of(environment);
  if (real != spec.folder && !environment.contains("env:PWD")) set_pwd(spec);
  const auto move = [&](std::string& target) {
    if (is_beneath(target, work_folder)) target.replace(0, work_folder.size(), real);
  };
  for (sandbox::Placement& placement : spec.placements) move(placement.target);
  for (sandbox::Mount& mount : spec.mounts) move(mount.target);

  const auto fills_it = [](const std::string& layer) {
    const fs::path folder = layer + std::string(work_folder);
    return fs::is_directory(fs::symlink_status(folder)) && !fs::is_empty(folder);
  };
  if (is_beneath(spec.folder, work_folder) || is_beneath(real, work_folder)) return;
  if ((image.host_root && fills_it("")) || std::ranges::any_of(image.layers, fills_it)) return;
  spec.placements.push_back({sandbox::Placement::Kind::link, std::string(work_folder), spec.folder});
}

}  // namespace reprobox
