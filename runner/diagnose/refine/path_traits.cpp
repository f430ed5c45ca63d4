// The working folder, to what it is about its path that matters.
//
// The bad path's traits are listed: a space, each other unusual character, its length and so on. A trial runs in a
// made-up path that has some of them and nothing else of the bad path but the letters of its last name. If it fails
// with all and passes with none, traits are dropped one at a time for as long as it still fails. The search goes on
// among those that were dropped, since another may give the failure too.
#include <algorithm>
#include <cctype>

#include "runner/diagnose/refine/refiner.hpp"
#include "runner/model/surroundings.hpp"

namespace reprobox {
namespace {

struct PathTrait {
  enum class Kind { characters, dot_name, length, link };
  Kind kind;
  std::string words;
  std::string in_parents;  // the characters, as the folders above have them
  std::string in_name;
  std::size_t bytes = 0;  // for the length

  bool operator==(const PathTrait&) const = default;
};

using PathTraits = std::vector<PathTrait>;

constexpr std::size_t longest_plain_name = 16;

bool is_plain_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

void add_characters(const fs::path& path, PathTraits& traits) {
  const std::string& text = path.native();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (is_plain_letter(letter) || letter == '/') continue;
    const bool is_ascii = static_cast<unsigned char>(letter) < 0x80;
    const bool starts_name = letter == '.' && text[at - 1] == '/';
    const std::string words = starts_name     ? "a name that starts with a dot"
                              : !is_ascii     ? "a character that is not ASCII"
                              : letter == ' ' ? "a space"
                                              : fmt::format("the character `{}`", printable_line({&letter, 1}));
    auto trait = std::ranges::find(traits, words, &PathTrait::words);
    if (trait == traits.end()) {
      trait = traits.insert(trait, {starts_name ? PathTrait::Kind::dot_name : PathTrait::Kind::characters, words});
    }
    std::string& sample = at > text.rfind('/') ? trait->in_name : trait->in_parents;
    constexpr std::size_t longest_sample = 24;
    const bool continues_character = (letter & 0xc0) == 0x80 && sample.size() < longest_sample + 4;
    if (sample.empty() || continues_character || (!is_ascii && sample.size() < longest_sample)) sample += letter;
  }
}

class PathRefiner final : public Refiner {
 public:
  void refine(Subject& subject, const Stage& stage, TrialLog& log) override {
    root_ = subject.with.pins ? "/srv/" : std::string(folder_for_clones) + "/";
    subject_ = &subject;
    stage_ = stage;
    log_ = &log;
    is_stopped_ = false;
    PathTraits rest = traits_of_bad_path();
    Strings found;
    const bool is_explained = fails_with(rest) && verdict_with({}) == Verdict::pass;
    while (is_explained && !rest.empty() && fails_with(rest)) {
      const PathTraits needed = fewest_of(rest);
      if (needed.empty()) break;
      found.push_back(describe(needed));
      std::erase_if(rest, [&](const PathTrait& trait) { return std::ranges::count(needed, trait) > 0; });
    }
    if (is_stopped_) return;
    subject.delta.traits = found;
    if (found.empty()) subject.delta.not_narrowed = "no trait of the path, such as its length, explains it";
  }

 private:
  PathTraits traits_of_bad_path() {
    const std::string path = workdir_of(subject_->with.environment);
    const std::string real = real_workdir_of(subject_->with);
    PathTraits traits;
    add_characters(path, traits);
    if (real != path) add_characters(real, traits);
    name_.clear();
    std::ranges::copy_if(fs::path(path).filename().native(), std::back_inserter(name_), is_plain_letter);
    name_ = name_.empty() ? "x" : name_.substr(0, longest_plain_name);
    const std::size_t bytes = std::max(path.size(), real.size());
    if (bytes > path_with({}, 'r').size()) traits.push_back({PathTrait::Kind::length, "its length", "", "", bytes});
    if (real != path) traits.push_back({PathTrait::Kind::link, "a symbolic link"});
    return traits;
  }

  // `mark` tells a link from what it points to.
  std::string path_with(const PathTraits& traits, char mark) const {
    std::string parents(1, mark);
    std::string name = name_;
    std::size_t bytes = 0;
    for (const PathTrait& trait : traits) {
      bytes = std::max(bytes, trait.bytes);
      if (trait.kind != PathTrait::Kind::characters) continue;
      if (!trait.in_parents.empty()) parents += trait.in_parents + "x";
      name.insert(1, trait.in_name);
    }
    if (!is_plain_letter(name.back())) name += 'x';
    if (const auto dot = std::ranges::find(traits, PathTrait::Kind::dot_name, &PathTrait::kind); dot != traits.end()) {
      parents.insert(0, dot->in_parents);
      name.insert(0, dot->in_name);
    }
    constexpr std::size_t longest_filler = 100;
    for (std::size_t added = 1; root_.size() + parents.size() + 1 + name.size() < bytes; ++added) {
      const bool is_last = root_.size() + parents.size() + 2 + name.size() == bytes;
      parents += added % longest_filler == 0 && !is_last ? '/' : 'x';
    }
    return root_ + parents + "/" + name;
  }

  std::optional<Verdict> verdict_with(const PathTraits& traits) {
    const bool has_link = std::ranges::count(traits, PathTrait::Kind::link, &PathTrait::kind) > 0;
    const std::string path = path_with(traits, has_link ? 'l' : 'r');
    const auto make = [&] {
      Trial trial = subject_->with;
      trial.environment[workdir_id] = path;
      if (has_link) trial.environment[file_id(path)] = {{"link", path_with(traits, 'r')}};
      return trial;
    };
    // One pass of a flaky script shows little: it takes as many as would bring five failures.
    const Tally runs = subject_->runs;
    const bool is_flaky = runs.failures > 0 && runs.failures < runs.runs;
    const std::optional<bool> passes = log_->passes(stage_, {path, make}, is_flaky ? 5 * runs.runs / runs.failures : 1);
    is_stopped_ |= !passes.has_value();
    if (!passes) return std::nullopt;
    if (*passes) return Verdict::pass;
    // The error often quotes a piece of the path, so here it need not be the bad side's word for word.
    const LoggedTrial last = log_->entries(stage_, path).back();
    return last.failure && last.failure->phase == Phase::script ? Verdict::fail : last.verdict;
  }

  bool fails_with(const PathTraits& traits) { return verdict_with(traits) == Verdict::fail; }

  PathTraits fewest_of(const PathTraits& traits) {
    PathTraits needed = traits;
    for (const PathTrait& trait : traits) {
      PathTraits fewer = needed;
      std::erase(fewer, trait);
      if (fails_with(fewer)) needed = fewer;
    }
    return needed;
  }

  std::string describe(PathTraits needed) {
    Strings words;
    for (PathTrait& trait : needed) {
      words.push_back(trait.words);
      if (trait.kind != PathTrait::Kind::length) continue;
      std::size_t failing = std::exchange(trait.bytes, 0);
      for (std::size_t passing = path_with(needed, 'r').size(); passing + 1 < failing;) {
        trait.bytes = (passing + failing) / 2;
        (fails_with(needed) ? failing : passing) = trait.bytes;
      }
      trait.bytes = failing;
      words.back() += fmt::format(" ({} bytes or more)", failing);
    }
    return join(words, " together with ");
  }

  // All are for the subject at hand.
  std::string root_;
  std::string name_;  // the letters and digits of the bad path's last name
  Subject* subject_ = nullptr;
  Stage stage_;
  TrialLog* log_ = nullptr;
  bool is_stopped_ = false;
};

}  // namespace

std::unique_ptr<Refiner> path_refiner(const Delta& delta, const RefinerTools& /*tools*/) {
  if (delta.id != workdir_id) return nullptr;
  return std::make_unique<PathRefiner>();
}

}  // namespace reprobox
