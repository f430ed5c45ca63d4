#include "runner/model/priors.hpp"

#include <algorithm>
#include <array>

#include "runner/model/delta_kinds.hpp"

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

double kind_prior(const DeltaId& id) {
  return row_of(id.kind()).prior * (id.kind() == DeltaKind::env ? variable_prior(id.name()) : 1);
}

}  // namespace

double prior_of(const Delta& delta, const DeltaIds& implicated, std::string_view output) {
  const auto is_implicated = [&](const DeltaId& id) { return holds(implicated, id); };
  if (is_implicated(delta.id) || std::ranges::any_of(delta.with, is_implicated)) return 100;
  const std::string name = delta.id.name();
  return kind_prior(delta.id) * (name.size() > 3 && contains(output, name) ? 5 : 1);
}

}  // namespace reprobox
