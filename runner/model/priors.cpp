#include "runner/model/priors.hpp"

#include <re2/re2.h>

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

// A version's leading numbers up to the first that is not 0. Empty if it starts with a year, or with no number.
std::string series_of(const std::string& version) {
  static const RE2 form(R"((?:\d+[:!])?v?((?:0\.)*\d{1,3})(?:[^\d:!].*)?)");
  std::string series;
  return RE2::FullMatch(version, form, &series) ? series : "";
}

double prior_of(const Delta& delta, const Clues& clues, const std::string& lower_output) {
  const auto is_among = [&](const DeltaIds& ids) {
    return holds(ids, delta.id) || std::ranges::any_of(delta.with, [&](const DeltaId& id) { return holds(ids, id); });
  };
  if (is_among(clues.implicated)) return 100;
  const bool is_package = delta.id.is_package();
  const std::string name = delta.id.name();
  const bool is_named = name.size() > 3 && contains(is_package ? lower_output : clues.output, name);
  const bool may_break = is_package && delta.good.is_string() && delta.bad.is_string() &&
                         is_breaking_step(value_text(delta.good), value_text(delta.bad));
  return kind_prior(delta.id) * (is_named ? 5 : 1) * (is_among(clues.called) ? 3 : 1) * (may_break ? 3 : 1);
}

}  // namespace

std::vector<double> priors_of(const Deltas& deltas, const Clues& clues) {
  const std::string lower_output = to_lower(clues.output);
  std::vector<double> priors(deltas.size());
  std::ranges::transform(deltas, priors.begin(),
                         [&](const Delta& delta) { return prior_of(delta, clues, lower_output); });
  return priors;
}

bool is_breaking_step(const std::string& version, const std::string& other) {
  return series_of(version) != series_of(other);
}

}  // namespace reprobox
