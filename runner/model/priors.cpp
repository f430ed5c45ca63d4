#include "runner/model/priors.hpp"

#include <algorithm>
#include <array>

namespace reprobox {
namespace {

double variable_prior(const std::string& name) {
  if (name == "LD_PRELOAD" || name == "LD_LIBRARY_PATH") return 60;
  constexpr std::array read_by_runtimes{"LD_",  "LC_",  "LANG",  "MALLOC_", "GLIBC_",    "PYTHON", "OMP_",
                                        "KMP_", "MKL_", "CUDA_", "QT_",     "OPENBLAS_", "JAVA_"};
  const bool known = name == "HOME" || name == "TZ" || name == "TMPDIR" || name.ends_with("PATH") ||
                     std::ranges::any_of(read_by_runtimes, [&](const char* start) { return name.starts_with(start); });
  return known ? 10 : 1;
}

double kind_prior(const Delta& delta) {
  const std::string kind = kind_of(delta.id);
  if (kind == "env") return variable_prior(name_of(delta.id));
  if (kind == delta.id) return 30;  // os, arch, cpu, setup and script each change a great deal
  return kind == "limit" || kind == "system" || kind == "syscall" ? 15 : 5;
}

}  // namespace

double prior_of(const Delta& delta, const Strings& implicated, std::string_view output) {
  const auto is_implicated = [&](const std::string& id) { return std::ranges::count(implicated, id) > 0; };
  if (is_implicated(delta.id) || std::ranges::any_of(delta.with, is_implicated)) return 100;
  const std::string name = name_of(delta.id);
  return kind_prior(delta) * (name.size() > 3 && contains(output, name) ? 5 : 1);
}

}  // namespace reprobox
