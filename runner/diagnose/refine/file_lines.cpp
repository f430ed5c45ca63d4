// A text file, to the lines that matter.
#include <algorithm>
#include <set>

#include "runner/diagnose/refine/line_diff.hpp"
#include "runner/diagnose/refine/refiner.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/secrets/file_redaction.hpp"

namespace reprobox {
namespace {

std::optional<std::string> comparable_text(const Json& file, const images::Store& store) {
  std::string text;
  if (file.contains("text")) {
    text = value_text(file.at("text"));
  } else if (file.contains("sha256") && fs::file_size(store.blob(file.at("sha256"))) <= most_compared_bytes) {
    text = read_file(store.blob(file.at("sha256")));
  } else {
    return std::nullopt;
  }
  return can_compare_lines(text) ? std::optional(text) : std::nullopt;
}

// The user's own file, under `bisect --good clean`. One that holds keys or logins is not looked into.
std::optional<std::string> local_text(const std::string& path, Redactor& redactor) {
  std::error_code unreadable;
  if (has_private_name(path) || !fs::is_regular_file(path, unreadable) || fs::file_size(path) > most_compared_bytes)
    return std::nullopt;
  std::string text = read_file(path);
  if (!can_compare_lines(text) || learn_file(redactor, FileContent::in_memory(path, text)) != FileKind::ordinary)
    return std::nullopt;
  return text;
}

// The parts are the lines that changed. Where the file is new or has another mode, that is one more part, the last.
class FileLines final : public SubsetRefiner {
 public:
  FileLines(const Delta& delta, const std::optional<std::string>& good, const std::string& bad,
            std::unique_ptr<Redactor> redactor)
      : redactor_(std::move(redactor)),
        syntax_(syntax_of_file(delta.id.name(), bad)),
        diff_(good.value_or(""), bad, LineDiff::Grain::lines),
        lines_(diff_.edits().size()),
        is_new_(!good),
        bad_mode_(delta.bad.at("mode")),
        good_mode_(good ? delta.good.at("mode") : bad_mode_) {}

  bool has_lines() const { return lines_ > 0; }

  std::optional<SmallerFix> smaller_fix() override {
    if (!has_fix_ || fix_.empty() || fix_.contains(lines_)) return std::nullopt;
    search::Mix rest(parts(), true);
    for (const std::size_t part : fix_) rest[part] = false;
    return SmallerFix{file_with(rest), changed_lines({fix_.begin(), fix_.end()})};
  }

 private:
  std::size_t parts() const { return lines_ + (is_new_ || good_mode_ != bad_mode_ ? 1 : 0); }
  Aim aim() const override { return Aim::every_or_any; }

  std::vector<double> priors() const override {
    std::vector<double> weights(parts(), static_cast<double>(lines_));
    for (std::size_t part = 0; part < lines_; ++part) {
      const ChangedLine changed = changed_lines({part})[0];
      const auto is_idle = [](const std::optional<std::string>& line) {
        return trim(line.value_or("")).empty() || trim(*line).starts_with("# ");
      };
      weights[part] = is_idle(changed.good) && is_idle(changed.bad) ? 0.05 : 1;
    }
    return weights;
  }

  std::vector<search::Indices> needs() const override {
    std::vector<search::Indices> needed(is_new_ ? lines_ : 0, {lines_});
    if (is_new_) needed.emplace_back();
    return needed;
  }

  Json file_with(const search::Mix& chosen) const {
    return {{"text", diff_.text(chosen)}, {"mode", parts() > lines_ && !chosen[lines_] ? good_mode_ : bad_mode_}};
  }

  Trial trial(const Subject& subject, const search::Mix& chosen) override {
    Trial trial = subject.with;
    if (is_new_ && !chosen[lines_]) {
      take_entry(subject.delta.id, subject.without().environment, trial.environment);
    } else {
      trial.environment[subject.delta.id] = file_with(chosen);
    }
    return trial;
  }

  std::vector<ChangedLine> changed_lines(const search::Indices& chosen) const {
    std::vector<ChangedLine> lines;
    for (const std::size_t part : chosen) {
      if (part == lines_) continue;
      const LineDiff::Edit& edit = diff_.edits()[part];
      const std::string good = edit.old_count > 0 ? diff_.old_lines()[edit.old_start] : "";
      const std::string bad = edit.new_count > 0 ? diff_.new_lines()[edit.new_start] : "";
      const auto bare = [](const std::string& line) { return line.substr(0, line.find_last_not_of("\r\n") + 1); };
      // Line ends are shown only where they are the difference.
      const bool shows_ends = !good.empty() && !bad.empty() && bare(good) == bare(bad);
      ChangedLine& line = lines.emplace_back(ChangedLine{edit.new_start + 1});
      if (!good.empty()) line.good = shows_ends ? good : bare(good);
      if (!bad.empty()) line.bad = shows_ends ? bad : bare(bad);
      for (std::optional<std::string>* text : {&line.good, &line.bad}) {
        if (redactor_ && *text) *text = redactor_->text(**text, syntax_);
      }
    }
    return lines;
  }

  void note(Subject& subject, const std::optional<Subset>& found) override {
    Delta& delta = subject.delta;
    if (!found) {
      has_fix_ = false;
      delta.not_narrowed = "no set of its lines could be shown to give the failure";
      return;
    }
    // Without a fix from the search, taking back the lines that were found is worth a run.
    const search::Indices& fix = found->fix.empty() ? found->members : found->fix;
    fix_.insert(fix.begin(), fix.end());
    delta.lines = changed_lines(found->members);
    delta.any_item = found->are_alternatives;
    if (!found->is_minimal) {
      delta.not_narrowed = "these are the fewest lines that were seen to give the failure";
    } else if (!is_new_ && !delta.lines.empty() && delta.lines.size() < found->members.size()) {
      delta.not_narrowed =
          fmt::format("its mode, {} and not {}, matters too", value_text(bad_mode_), value_text(good_mode_));
    }
  }

  std::unique_ptr<Redactor> redactor_;  // for a file that a record has no copy of
  Syntax syntax_;
  LineDiff diff_;
  std::size_t lines_;
  bool is_new_;
  Json bad_mode_;
  Json good_mode_;
  // What all causes so far have shown.
  std::set<std::size_t> fix_;
  bool has_fix_ = true;
};

}  // namespace

std::unique_ptr<Refiner> line_refiner(const Delta& delta, const RefinerTools& tools) {
  if (delta.id.kind() != DeltaKind::file) return nullptr;
  const images::Store& store = tools.builder.context().store;
  const std::optional<std::string> good = comparable_text(delta.good, store);
  const bool is_local = is_local_file(delta.bad) && tools.is_on_own_files;
  std::unique_ptr<Redactor> redactor = is_local ? std::make_unique<Redactor>() : nullptr;
  const std::optional<std::string> bad =
      is_local ? local_text(delta.id.name(), *redactor) : comparable_text(delta.bad, store);
  if (!bad || (!good && !delta.good.is_null() && !delta.good.contains("default"))) return nullptr;
  auto refiner = std::make_unique<FileLines>(delta, good, *bad, std::move(redactor));
  return refiner->has_lines() ? std::move(refiner) : nullptr;
}

}  // namespace reprobox
