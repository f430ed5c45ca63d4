#include "runner/diagnose/bisect/answer.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace reprobox {
namespace {

using search::Indices;

bool is_in_folder(const Delta& file, const Delta& folder) {
  return file.id.kind() == DeltaKind::file && file.id.text().starts_with(folder.id.text() + "/");
}

Indices deltas_in_folder(const Deltas& deltas, const Indices& among, std::size_t folder) {
  Indices inside;
  std::ranges::copy_if(among, std::back_inserter(inside),
                       [&](std::size_t index) { return is_in_folder(deltas[index], deltas[folder]); });
  return inside;
}

Indices every_index(const Deltas& deltas) {
  Indices all(deltas.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// The outermost new folder of which the cause needs half the files or more, and not just those of one folder in it.
std::optional<std::size_t> folder_needed_whole(const Deltas& deltas, const Indices& cause) {
  for (std::size_t folder = 0; folder < deltas.size() && cause.size() > 1; ++folder) {
    if (deltas[folder].id.kind() != DeltaKind::file || !deltas[folder].good.is_null() ||
        !deltas[folder].bad.contains("folder"))
      continue;
    const Indices members = deltas_in_folder(deltas, cause, folder);
    std::set<std::string> children;
    for (const std::size_t member : members) {
      children.insert(split(deltas[member].id.text().substr(deltas[folder].id.text().size()), "/").front());
    }
    if (children.size() < 2) continue;
    const std::size_t files =
        std::ranges::count_if(deltas_in_folder(deltas, every_index(deltas), folder),
                              [&](std::size_t index) { return !deltas[index].bad.contains("folder"); });
    if (2 * members.size() >= files) return folder;
  }
  return std::nullopt;
}

// `some` with the folder in place of what lies in it.
Indices as_folder(const Deltas& deltas, Indices some, std::size_t folder) {
  if (std::erase_if(some, [&](std::size_t index) { return is_in_folder(deltas[index], deltas[folder]); }) > 0) {
    some.push_back(folder);
  }
  std::ranges::sort(some);
  some.erase(std::unique(some.begin(), some.end()), some.end());
  return some;
}

Indices with_contents(const Deltas& deltas, Indices some, const Indices& folders) {
  for (const std::size_t folder : folders) {
    if (std::ranges::count(some, folder) == 0) continue;
    std::ranges::copy(deltas_in_folder(deltas, every_index(deltas), folder), std::back_inserter(some));
  }
  return some;
}

// A folder stands for its files only if it was seen to fail whole, and the fix to pass without all of it.
Indices gather_folders(const Search& search, search::Result& result) {
  const Deltas& deltas = search.sides.deltas();
  Indices folders;
  for (Indices& cause : result.causes) {
    while (const std::optional<std::size_t> folder = folder_needed_whole(deltas, cause)) {
      Indices with_this = folders;
      with_this.push_back(*folder);
      const Indices whole = as_folder(deltas, cause, *folder);
      const Indices fix = as_folder(deltas, result.fix, *folder);
      const search::Mix alone = mix_with(search, result, with_contents(deltas, whole, with_this));
      const search::Mix fixed = search::taken_back(search.problem, with_contents(deltas, fix, with_this));
      if (search.log.verdict_on({}, search.sides.question(alone)) != Verdict::fail) break;
      if (search.log.passes({}, search.sides.question(fixed)) != true) break;
      folders = with_this;
      cause = whole;
      result.fix = fix;
    }
  }
  return folders;
}

}  // namespace

search::Mix mix_with(const Search& search, const search::Result& result, Indices deltas) {
  deltas.insert(deltas.end(), result.kept.begin(), result.kept.end());
  return search::applied(search.problem, deltas);
}

Cause cause_of(const Search& search, const search::Result& result, const Indices& deltas, const Stage& stage) {
  const search::Mix whole = mix_with(search, result, deltas);
  Cause cause{
      .alone = search.sides.trial(whole), .mix = mix_text(whole), .runs = search.log.tally(stage, mix_text(whole))};
  const std::vector<search::Observation> seen = search.log.observations(stage);
  for (const std::size_t index : deltas) {
    Indices others = deltas;
    std::erase(others, index);
    const search::Mix rest = mix_with(search, result, others);
    Cause::Member& member = cause.members.emplace_back(
        Cause::Member{search.sides.with_its_needs(index), [&sides = search.sides, rest] { return sides.trial(rest); }});
    for (const search::Observation& one : seen) {
      if (one.mix == whole || one.mix == rest) member.ends.push_back({{one.mix == whole}, one.verdict, one.hurried});
    }
  }
  return cause;
}

Answer answer_of(const Search& search, const search::Result& result) {
  search::Result gathered = result;
  const Indices folders = result.flaky ? Indices() : gather_folders(search, gathered);
  const Deltas& deltas = search.sides.deltas();
  const search::Mix fixed = search::taken_back(search.problem, with_contents(deltas, gathered.fix, folders));
  Answer answer{.good = search.sides.trial(mix_with(search, result, {})),
                .fixed = search.sides.trial(fixed),
                .fixed_mix = mix_text(fixed)};
  for (const Indices& members : gathered.causes) {
    // The contents come along as what the script needs does.
    search::Result with_files = gathered;
    const Indices all = with_contents(deltas, members, folders);
    with_files.kept.insert(with_files.kept.end(), all.begin() + std::ssize(members), all.end());
    answer.causes.push_back(cause_of(search, with_files, members));
  }
  Bisection& bisection = search.bisection;
  for (const std::size_t index : gathered.fix) {
    bisection.fix.push_back(deltas[index].id);
    bisection.fix_values[deltas[index].id] = deltas[index].good;
  }
  bisection.fix_runs = search.log.tally({}, answer.fixed_mix);
  return answer;
}

}  // namespace reprobox
