// The first bad release of a package, to the change in it that brings the failure.
//
// A trial has the first bad release installed, with some of its files put back as the last good release has them. One
// search finds the files that must stay new, and a second the hunks of those files. Files often need each other, so
// many mixes fail in another way and are unresolved.
#include <re2/re2.h>

#include <algorithm>

#include "runner/diagnose/refine/line_diff.hpp"
#include "runner/diagnose/refine/refiner.hpp"
#include "runner/diagnose/refine/release_files.hpp"

namespace reprobox {
namespace {

using Choices = std::vector<ReleaseFiles::Choice>;

// What the two searches have in common.
class ReleaseParts : public SubsetRefiner {
 public:
  explicit ReleaseParts(const ReleaseFiles& files) : files_(files) {}
  const std::optional<Subset>& found() const { return found_; }

 protected:
  virtual Choices choices_for(const search::Mix& parts) const = 0;
  const ReleaseFiles& files() const { return files_; }

 private:
  Aim aim() const final { return Aim::any; }
  void note(Subject& /*subject*/, const std::optional<Subset>& found) final { found_ = found; }

  Trial trial(const Subject& subject, const search::Mix& parts) final {
    Trial trial = subject.with;
    trial.placements = files_.placements(choices_for(parts));
    return trial;
  }

  const ReleaseFiles& files_;
  std::optional<Subset> found_;
};

class ChangedFiles final : public ReleaseParts {
 public:
  ChangedFiles(const ReleaseFiles& files, Strings named) : ReleaseParts(files), named_(std::move(named)) {}

 private:
  std::vector<double> priors() const override {
    static const RE2 idle(R"((^|/)(tests?|docs?|examples?|include|share)/|\.(pyi|pxd|pyx|h|a|md|rst|txt)$)",
                          RE2::Latin1);
    std::vector<double> weights;
    for (const ReleaseFiles::Change& change : files().changes()) {
      const bool is_named = std::ranges::count(named_, change.paths[0]) > 0;
      const bool is_top = change.name.ends_with("/__init__.py") && std::ranges::count(change.name, '/') == 1;
      weights.push_back(is_named ? 50 : is_top ? 10 : RE2::PartialMatch(change.name, idle) ? 0.02 : 1);
    }
    return weights;
  }

  Choices choices_for(const search::Mix& parts) const override {
    Choices choices;
    for (const bool is_new : parts) choices.push_back({is_new});
    return choices;
  }

  Strings named_;
};

// A file that is binary, new or gone is one part.
class Hunks final : public ReleaseParts {
 public:
  Hunks(const ReleaseFiles& files, const search::Indices& changes) : ReleaseParts(files) {
    for (const std::size_t index : changes) {
      File& file = chosen_.emplace_back(File{index, parts_});
      if (const auto texts = files.texts_of(files.changes()[index])) {
        file.diff.emplace(texts->first.value_or(""), texts->second.value_or(""), LineDiff::Grain::hunks);
        if (texts->first && texts->second) file.parts = std::max<std::size_t>(file.diff->edits().size(), 1);
      }
      parts_ += file.parts;
    }
  }

  bool is_finer() const { return parts_ > chosen_.size(); }

  // The smallest set that failed, or else every hunk.
  std::vector<ChangedFile> changes() const {
    search::Mix parts(parts_, !found());
    for (const std::size_t part : found() ? found()->members : search::Indices()) parts[part] = true;
    std::vector<ChangedFile> changes;
    for (const File& file : chosen_) {
      const search::Mix hunks = file.among(parts);
      if (hunks == search::Mix(file.parts)) continue;
      changes.push_back({files().changes()[file.change].name});
      if (file.diff) changes.back().diff = file.diff->unified(hunks);
    }
    return changes;
  }

 private:
  struct File {
    std::size_t change = 0;
    std::size_t first_part = 0;
    std::size_t parts = 1;
    std::optional<LineDiff> diff;

    search::Mix among(const search::Mix& all) const {
      const auto first = all.begin() + static_cast<std::ptrdiff_t>(first_part);
      return {first, first + static_cast<std::ptrdiff_t>(parts)};
    }
  };

  std::vector<double> priors() const override { return std::vector<double>(parts_, 1); }

  Choices choices_for(const search::Mix& parts) const override {
    Choices choices(files().changes().size());
    for (const File& file : chosen_) {
      const search::Mix hunks = file.among(parts);
      const auto applied = static_cast<std::size_t>(std::ranges::count(hunks, true));
      choices[file.change].is_new = applied == file.parts;
      if (applied > 0 && applied < file.parts) choices[file.change].text = file.diff->text(hunks);
    }
    return choices;
  }

  std::vector<File> chosen_;
  std::size_t parts_ = 0;
};

class ReleaseChanges final : public Refiner {
 public:
  explicit ReleaseChanges(RefinerTools tools) : tools_(std::move(tools)) {}

  // The cause's own trial stays a real release, so that what is said of it later is true of one.
  void refine(Subject& subject, const Stage& stage, TrialLog& log) override {
    Delta& delta = subject.delta;
    const ReleaseFiles files(tools_.builder.build(*subject.without().pins), tools_.builder.build(*subject.with.pins));
    if (files.changes().empty()) return;
    Trial mixed = subject.with;
    Subject within{delta, mixed, subject.without, subject.runs};
    ChangedFiles changed(files, tools_.paths);
    changed.refine(within, stage, log);
    if (!changed.found()) {
      if (!log.is_stopped()) delta.not_narrowed = "no mix of the two releases' files was seen to pass";
      return;
    }
    const search::Indices& members = changed.found()->members;
    constexpr std::size_t most_shown = 50;
    if (members.size() > most_shown) {
      delta.not_narrowed = fmt::format(
          "the release is too entangled: the fewest files that gave the failure are {} of the {} that changed",
          members.size(), files.changes().size());
      return;
    }
    Hunks hunks(files, members);
    const bool splits_files = changed.found()->is_minimal && hunks.is_finer();
    if (splits_files) hunks.refine(within, {Stage::Kind::hunks, stage.delta, stage.cause}, log);
    delta.changes = hunks.changes();
    if (!changed.found()->is_minimal || (splits_files && !(hunks.found() && hunks.found()->is_minimal)))
      delta.not_narrowed = "this is the smallest part of the release that was seen to give the failure";
  }

 private:
  RefinerTools tools_;
};

}  // namespace

std::unique_ptr<Refiner> release_change_refiner(const Delta& delta, const RefinerTools& tools) {
  const bool has_own_files = delta.id.is_package() && delta.id.kind() != DeltaKind::apt && !delta.only_builds;
  return has_own_files && delta.first_bad && tools.can_place_files ? std::make_unique<ReleaseChanges>(tools) : nullptr;
}

}  // namespace reprobox
