#include "runner/intake/project/good_day.hpp"

#include "runner/intake/project/days.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::project {

// The steps double until they are a year long. Longer ones would leap over all the days on which a project worked.
Source against_a_good_day(Project& project, const TryGoodSide& error_of) {
  constexpr int first_step = 7;
  constexpr int longest_step = 365;
  constexpr int furthest = 8 * longest_step;
  std::optional<Trial> tried;
  std::string day;
  std::string last_error;
  for (int step = first_step, back = step; back <= furthest; step = std::min(2 * step, longest_step), back += step) {
    day = days_before(project.bad_day(), back);
    progress::note("Trying " + day);
    try {
      Source source = project.against_day(day);
      Trial trial = good_trial(source.manifest, source.lock);
      if (tried && *tried->pins == *trial.pins && tried->environment == trial.environment) continue;
      tried = std::move(trial);
      const std::optional<std::string> error = error_of(source);
      if (!error) return source;
      last_error = *error;
    } catch (const Error& error) {
      if (error.fault() != Fault::environment) throw;
      last_error = error.what();
    }
    progress::note("It fails: " + printable_line(last_error, 300));
  }
  throw Error(Fault::environment,
              fmt::format("the command passed on none of the days that were tried, back to {}", day),
              "If you know a day, a commit or an environment in which it passed, name that after --good.\n"
              "`--good clean` looks among your variables and files instead.");
}

}  // namespace reprobox::project
