// A source tree, to the first bad commit.
//
// The first row is the bad commit's line of first parents, back to what the good commit contains. A commit is first bad
// only if its parents pass, so the search then turns to each parent of the one found that has not been run: along the
// merged branch, or to the point where the line forked. If that point fails too, the good side's line has mended the
// failure since, and the search goes along it for the commit that did.
#include <algorithm>
#include <set>

#include "runner/diagnose/refine/refiner.hpp"
#include "runner/formats/git/repository.hpp"
#include "runner/formats/manifest/host_paths.hpp"
#include "runner/model/source_tree.hpp"

namespace reprobox {
namespace {

class Commits final : public OrderedRefiner {
 public:
  Commits(const Delta& delta, const RefinerTools& tools)
      : tools_(tools), id_(delta.id), good_(delta.good), bad_(delta.bad) {}

  std::optional<SmallerFix> smaller_fix() override {
    if (!safest()) return std::nullopt;
    const Environment files = tree_at(*safest());
    return SmallerFix{.value = files.at(id_), .files = files};
  }

 private:
  static std::string name_of(const SourceTree& tree) { return tree.commit + (tree.edited ? edited_suffix : ""); }
  static bool is_edited(const std::string& value) { return value.ends_with(edited_suffix); }
  static std::string commit_in(const std::string& value) { return value.substr(0, value.find(edited_suffix)); }

  // A record or a bundle may name any folder, so it needs the grant that a manifest would.
  void open_repository() {
    const images::Grants& grants = tools_.builder.context().grants;
    try {
      repository_.emplace(locate_host_path(tools_.manifest.folder, bad_.repository, grants));
      locate_host_path(tools_.manifest.folder, repository_->git_folder(), grants);
      if (repository_->commit_of(good_.commit) && repository_->commit_of(bad_.commit)) return;
    } catch (const Error& error) {
      if (error.fault() != Fault::input) throw;
    }
    repository_.reset();
    throw Error(Fault::input, "no repository with both commits is at hand");
  }

  bool contains_commit(const std::string& commit, const std::string& other) const {
    return repository_->first_parents(commit, other).empty();
  }

  std::size_t positions(const Subject& /*subject*/) override {
    if (!repository_) open_repository();
    seen_.clear();
    row_ = {name_of(good_)};
    add_once(row_, good_.commit);
    std::ranges::copy(repository_->first_parents(good_.commit, bad_.commit), std::back_inserter(row_));
    add_once(row_, bad_.commit);
    if (bad_.edited) row_.push_back(name_of(bad_));
    if (row_.size() == 1 || row_.front() == row_.back()) throw Error(Fault::input, "both sides have the same commit");
    return row_.size();
  }

  std::optional<std::size_t> look_between(std::size_t last_good, std::size_t first_bad) override {
    const std::string good = row_[last_good];
    const std::string bad = row_[first_bad];
    if (is_edited(good) || is_edited(bad)) return std::nullopt;
    seen_.insert({good, bad});
    Strings between;
    if (contains_commit(good, bad)) {
      between = repository_->first_parents(bad, good);
      std::ranges::reverse(between);
    } else {
      const Strings parents = repository_->parents_of(bad);
      const auto parent = std::ranges::find_if(parents, [&](const std::string& one) { return !seen_.contains(one); });
      if (parent == parents.end()) return std::nullopt;
      between = repository_->first_parents(good, *parent);
      add_once(between, *parent);
    }
    std::erase_if(between, [&](const std::string& commit) { return seen_.contains(commit); });
    if (between.empty()) return std::nullopt;
    seen_.insert(between.back());
    row_ = {good};
    row_.insert(row_.end(), between.begin(), between.end());
    row_.push_back(bad);
    return row_.size();
  }

  void note(Delta& delta) override {
    const bool has_edits = is_edited(*delta.first_bad) || is_edited(*delta.last_good);
    delta.is_downgrade = !is_edited(*delta.first_bad) && contains_commit(commit_in(*delta.last_good), *delta.first_bad);
    if (!has_edits) delta.title = repository_->title_of(delta.is_downgrade ? *delta.last_good : *delta.first_bad);
  }

  std::string value_at(std::size_t position) const override { return row_[position]; }

  std::optional<std::size_t> position_of(const std::string& value) const override {
    const auto found = std::ranges::find(row_, value);
    return found == row_.end() ? std::nullopt : std::optional<std::size_t>(found - row_.begin());
  }

  Environment tree_at(const std::string& commit) {
    Environment files = repository_->files_of(commit, id_.name(), tools_.builder.context().store);
    SourceTree tree{bad_.repository, commit, false, bad_.except};
    for (const std::string& path : good_.except) add_once(tree.except, path);
    files[id_] = tree;
    return files;
  }

  Trial trial(const Subject& subject, std::size_t position) override {
    if (row_[position] == name_of(good_)) return subject.without();
    Trial trial = subject.with;
    take_tree(id_, tree_at(row_[position]), trial.environment);
    return trial;
  }

  RefinerTools tools_;
  DeltaId id_;
  SourceTree good_;
  SourceTree bad_;
  std::optional<Repository> repository_;
  Strings row_;
  std::set<std::string> seen_;  // the commits that have been an end of a row, or a parent to try
};

}  // namespace

std::unique_ptr<Refiner> commit_refiner(const Delta& delta, const RefinerTools& tools) {
  return delta.id.kind() == DeltaKind::git ? std::make_unique<Commits>(delta, tools) : nullptr;
}

}  // namespace reprobox
