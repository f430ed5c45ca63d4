#include "runner/diagnose/jobs/upgrade.hpp"

#include <algorithm>

#include "images/mix/build_tools.hpp"
#include "runner/model/wording.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::jobs {
namespace {

const images::Package* pip_package(const images::Pins& pins, const std::string& name) {
  return images::find_package(images::packages_of(pins, "pip"), name);
}

Cap cap_for(const Delta& delta, const std::string& error) {
  const std::string good = delta.last_good.value_or(version_in(delta.good));
  const std::string bad = delta.first_bad.value_or(version_in(delta.bad));
  const bool is_exact = delta.first_bad && delta.skipped.empty();
  return {delta.id.name(),
          delta.is_downgrade ? ">=" + good
          : is_exact         ? "<" + bad
                             : "<=" + good,
          fmt::format("{} {} passes, and {} fails with {}", delta.id.name(), good, bad, error),
          delta.only_builds || !delta.builds.empty(),
          delta.only_builds,
          is_exact || delta.is_downgrade};
}

// A package that came or went has no version to cap. Those that brought it or let it go do.
std::vector<Cap> caps_for(const Record& record, const Delta& delta, const std::string& error) {
  if (delta.id.kind() != DeltaKind::pip) {
    throw Error(Fault::input, fmt::format("the fix changes {}, which no constraints file can do", subject_of(delta.id)),
                fmt::format("`reprobox show {}` gives the fix.", record.id));
  }
  if (!delta.good.is_null() && !delta.bad.is_null()) return {cap_for(delta, error)};
  std::vector<Cap> caps;
  for (const DeltaId& id : delta.with) {
    const images::Package* good = pip_package(*record.lock->baseline, id.name());
    if (id.kind() != DeltaKind::pip || good == nullptr || pip_package(record.lock->own, id.name()) == nullptr) continue;
    caps.push_back({id.name(), "<=" + good->version,
                    fmt::format("{} moves with {}, which fails with {}", id.name(), delta.id.name(), error)});
  }
  if (!caps.empty()) return caps;
  throw Error(Fault::input,
              fmt::format("the fix is to {} {}, which no constraints file can do",
                          delta.bad.is_null() ? "install" : "remove", delta.id.name()),
              "Change the requirements, and search again.");
}

// One member of each cause is enough. Returns whether any cap is new.
bool add_caps(const Record& record, std::vector<Cap>& caps) {
  const Bisection& search = *record.bisect;
  const std::size_t before = caps.size();
  const auto add = [&](const Deltas& cause, const std::string& error) {
    auto member = std::ranges::find_if(
        cause, [&](const Delta& delta) { return delta.id.kind() == DeltaKind::pip && holds(search.fix, delta.id); });
    if (member == cause.end())
      member = std::ranges::find(cause, DeltaKind::pip, [](const Delta& delta) { return delta.id.kind(); });
    for (const Cap& cap : caps_for(record, member == cause.end() ? cause.at(0) : *member, error)) {
      if (std::ranges::none_of(caps, [&](const Cap& old) { return old.name == cap.name && old.range == cap.range; }))
        caps.push_back(cap);
    }
  };
  for (std::size_t index = 0; index < search.causes.size(); ++index) {
    const bool has_own_tests =
        search.causes.size() > 1 && index < search.cause_tests.size() && !search.cause_tests[index].empty();
    add(search.causes[index], has_own_tests    ? "failures in " + listed_briefly(search.cause_tests[index], 3)
                              : record.failure ? record.failure->summary
                                               : "an error");
  }
  for (const FurtherFailure& further : search.further) add(further.cause, further.failure.summary);
  return caps.size() > before;
}

// A lock file's pins become upper bounds, so that each package stays where it is unless a cap forbids that.
Strings loosen_pins(const images::Manager& pip, const images::Lock& lock, const std::vector<Cap>& caps,
                    Strings& specs) {
  Strings names;
  std::erase(specs, "--no-deps");
  for (const images::Package& package : images::packages_of(lock.own, "pip")) {
    const images::Package* good = pip_package(*lock.baseline, package.name);
    const auto names_it = [&](const std::string& spec) { return pip.name_in(spec) == package.name; };
    if (good == nullptr || good->version == package.version || std::ranges::none_of(specs, names_it)) continue;
    const bool is_capped = std::ranges::count(caps, package.name, &Cap::name) > 0;
    specs = pip.pinned(
        specs, {.name = package.name, .spec = is_capped ? package.name : package.name + "<=" + package.version});
    names.push_back(package.name);
  }
  return names;
}

Source with_caps(images::Builder& builder, Source source, Upgrade& upgrade) {
  source.record.reset();
  source.is_ours = false;
  const images::Request uncapped = source.manifest.own.request;
  const auto resolve = [&](images::Request request) {
    for (const Cap& cap : upgrade.caps)
      request.specs["pip"].push_back((cap.only_builds ? "--build-constraint-spec " : "--constraint-spec ") + cap.name +
                                     cap.range);
    source.lock->own = builder.resolve(request);
    source.manifest.own.request = std::move(request);
  };
  try {
    resolve(uncapped);
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    images::Request loose = uncapped;
    upgrade.loosened = loosen_pins(builder.manager("pip"), *source.lock, upgrade.caps, loose.specs["pip"]);
    resolve(loose);
  }
  return source;
}

bool upgrade_passes(Resources& resources, const Source& source, const TrialPlan& plan, std::size_t runs) {
  Record record{.unconfined = source.unconfined, .manifest = source.manifest, .lock = source.lock};
  TrialRunner runner = make_runner(resources, record, plan);
  Judge judge(runner, record.manifest.expect);
  const Tally tally = Reproduction(judge, record).repeat(runs);
  if (runner.stopped()) throw Error(Fault::interrupt, *runner.stopped());
  return tally.runs == runs && tally.failures == 0;
}

void note_held_back(const images::Pins& before, const images::Pins& after, Upgrade& upgrade) {
  Strings moved;
  for (const images::Package& package : images::packages_of(after, "pip")) {
    const images::Package* bad = pip_package(before, package.name);
    if (bad == nullptr || bad->version == package.version) continue;
    moved.push_back(package.name);
    if (std::ranges::count(upgrade.caps, package.name, &Cap::name) == 0)
      upgrade.held_back.push_back(fmt::format("{} {}, not {}", package.name, package.version, bad->version));
  }
  std::erase_if(upgrade.loosened, [&](const std::string& name) { return std::ranges::count(moved, name) == 0; });
}

// As after Ctrl-C or --no-versions.
bool lacks_a_walk(const Bisection& search) {
  const auto is_unwalked = [&](const Delta& delta) {
    return delta.id.kind() == DeltaKind::pip && !delta.good.is_null() && !delta.bad.is_null() && !delta.first_bad &&
           delta.not_narrowed.empty();
  };
  return search.stopped || std::ranges::any_of(search.causes, [&](const Deltas& cause) {
           return std::ranges::any_of(cause, is_unwalked);
         });
}

Record searched_to_releases(Resources& resources, const Source& source, const TrialPlan& plan) {
  Result result = bisect(resources, source, plan, {.search = {.narrowing = {.looks_within = false}}});
  if (result.trouble) throw Error(*result.trouble);
  if (result.record.bisect && result.record.bisect->stopped) throw Error(Fault::interrupt, "interrupted");
  return std::move(result.record);
}

}  // namespace

Upgrade largest_upgrade(Resources& resources, const Source& source, const TrialPlan& plan) {
  constexpr int most_searches = 12;
  if (!source.record || !source.record->bisect || source.record->bisect->causes.empty()) {
    throw Error(Fault::input, "constraints are made from a search that found a cause",
                "Run `reprobox bisect --good DATE -- COMMAND` first, and then name its record, or `last`.");
  }
  Record record = *source.record;
  if (lacks_a_walk(*record.bisect)) {
    progress::note("That search did not come as far as the first bad releases. Going on with it.");
    if (Record walked = searched_to_releases(resources, source, plan); walked.bisect && !walked.bisect->causes.empty())
      record = std::move(walked);
  }
  Upgrade upgrade{.runs = record.bisect->flaky ? std::max<std::size_t>(record.bisect->fix_runs.runs, 1) : 1};
  add_caps(record, upgrade.caps);
  for (int searches = 0;; ++searches) {
    Strings ranges;
    for (const Cap& cap : upgrade.caps) ranges.push_back(cap.name + cap.range);
    progress::note("Installing and running it with " + listed(ranges));
    const Source capped = with_caps(resources.builder(), source, upgrade);
    if (upgrade_passes(resources, capped, plan, upgrade.runs)) {
      note_held_back(source.lock->own, capped.lock->own, upgrade);
      return upgrade;
    }
    progress::note("That still fails. Searching for the cause.");
    const Record next = searched_to_releases(resources, capped, plan);
    if (searches == most_searches || !next.bisect || !add_caps(next, upgrade.caps)) {
      throw Error(Fault::environment,
                  fmt::format("with {} it still fails, and no further cause was found", listed(ranges)),
                  fmt::format("Nothing was written. `reprobox show {}` says what was tried.", next.id));
    }
  }
}

std::string constraints_text(const Upgrade& upgrade) {
  std::string text = "# The largest upgrade that passes, found and run by reprobox. Use it with: pip install -c FILE\n";
  const auto comment = [&](const std::string& line) {
    // pip joins a line that ends in a backslash to the next, and expands ${NAME}.
    text += "# " + replace_all(replace_all(printable_line(line, 400), "${", "$ {"), "\\", "/") + "\n";
  };
  if (!upgrade.held_back.empty()) comment("These caps also hold back " + join(upgrade.held_back, "; ") + ".");
  if (!upgrade.loosened.empty()) comment("Loosen your own pins of " + listed(upgrade.loosened) + ", or lock again.");
  for (const Cap& cap : upgrade.caps) {
    text += "\n";
    comment(cap.reason);
    if (!cap.is_exact) comment("The releases between those two were not tested, so this cap may be lower than needed.");
    if (cap.builds) comment("It is a build tool, so name this file in PIP_CONSTRAINT or --build-constraint too.");
    text += cap.name + cap.range + "\n";
  }
  return text;
}

}  // namespace reprobox::jobs
