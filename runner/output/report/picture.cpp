#include "runner/output/report/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runner/model/list_value.hpp"
#include "runner/model/wording.hpp"
#include "runner/output/report/prose.hpp"
#include "runner/output/report/sides.hpp"

namespace reprobox::report {
namespace {

// In pixels.
constexpr double picture_width = 900;
constexpr double heading_height = 46;
constexpr double named_row_height = 24;
constexpr double crowd_height = 300;  // of all the unnamed rows together
constexpr double widest_column = 44;
constexpr double thinnest_column = 3;
constexpr double letter_width = 7.3;

constexpr std::size_t most_named_rows = 24;
constexpr std::size_t most_columns = 600;
constexpr std::size_t most_pictures = 8;
constexpr std::size_t longest_label = 34;

struct Row {
  std::string label;
  std::string marks;  // for each column, whether that trial had it
  Role role = Role::cleared;
  bool is_named = true;
  double top = 0;
  double height = 0;
};

struct Column {
  std::size_t number;  // in the whole log, from 1
  const LoggedTrial* trial;
};

const char* verdict_class(const LoggedTrial& trial) {
  return trial.verdict == Verdict::pass ? "pass" : trial.verdict == Verdict::fail ? "fail" : "other";
}

const char* verdict_sign(const LoggedTrial& trial) {
  return trial.verdict == Verdict::pass ? "✓" : trial.verdict == Verdict::fail ? "✕" : "?";
}

class Grid {
 public:
  Grid(std::vector<Row> rows, std::vector<Column> columns) : rows_(std::move(rows)), columns_(std::move(columns)) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      for (const Column& column : columns_) rows_[i].marks += i < column.trial->mix.size() ? column.trial->mix[i] : '0';
    }
    // Rows that were tried together lie together, so that each halving shows as one bar.
    std::ranges::stable_sort(
        rows_, [](const Row& a, const Row& b) { return std::tie(a.role, b.marks) < std::tie(b.role, a.marks); });
    place_rows();
    step_ = std::clamp((picture_width - left_) / static_cast<double>(columns_.size()), thinnest_column, widest_column);
  }

  std::string svg() const {
    const double width = left_ + step_ * static_cast<double>(columns_.size());
    std::string text = fmt::format(
        R"(<svg role="img" aria-label="Trials against differences" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">)",
        width + 2, bottom_ + 2);
    text += labels(width);
    for (std::size_t i = 0; i < columns_.size(); ++i) text += column(i);
    return text + "</svg>";
  }

 private:
  void place_rows() {
    std::size_t longest = 12;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      row.is_named = rows_.size() <= most_named_rows || (i < most_named_rows && row.role < Role::cleared);
      longest = std::max(longest, row.is_named ? std::min(row.label.size(), longest_label + 3) : 0);
    }
    crowd_ = std::ranges::count(rows_, false, &Row::is_named);
    left_ = 20 + letter_width * static_cast<double>(longest);
    bottom_ = heading_height;
    for (Row& row : rows_) {
      row.top = bottom_;
      row.height = row.is_named ? named_row_height : std::min(6.0, crowd_height / static_cast<double>(crowd_));
      bottom_ += row.height;
    }
  }

  std::string label_at(double middle, std::string_view style, std::string_view text) const {
    return fmt::format(R"(<text class="label {}" x="{:.1f}" y="{:.1f}">{}</text>)", style, left_ - 10, middle + 4,
                       html_text(text));
  }

  std::string labels(double width) const {
    std::string text = label_at(8, "quiet", "trial") + label_at(29, "quiet", "outcome");
    for (const Row& row : rows_) {
      if (!row.is_named) {
        const double middle = (row.top + bottom_) / 2;
        return text + label_at(middle - 8, "quiet", fmt::format("{} more,", crowd_)) +
               label_at(middle + 8, "quiet", "a line each");
      }
      const bool is_cause = row.role == Role::cause;
      if (is_cause)
        text += fmt::format(R"(<rect class="band" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="4"/>)", row.top,
                            width + 2, row.height);
      text += label_at(row.top + row.height / 2, is_cause ? "strong" : "", printable_line(row.label, longest_label));
    }
    return text;
  }

  std::string column(std::size_t index) const {
    const auto& [number, trial] = columns_[index];
    const double gap = step_ >= 12 ? 4 : step_ >= 5 ? 1 : 0.5;
    const double x = left_ + step_ * static_cast<double>(index);
    const double middle = x + (step_ - gap) / 2;
    const auto box = [&](const char* style, double top, double height) {
      return fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.2f}" width="{:.1f}" height="{:.2f}"/>)", style, x, top,
                         step_ - gap, height);
    };
    std::string text = fmt::format(R"(<g class="{}"><title>Trial {}: {}</title>)", verdict_class(*trial), number,
                                   html_text(printable_line(trial->outcome, 60)));
    const std::size_t numbered_every = step_ >= 20 ? 1 : step_ >= 6 ? 5 : 20;
    if (number % numbered_every == 0)
      text += fmt::format(R"(<text class="number" x="{:.1f}" y="12">{}</text>)", middle, number);
    text += box("on", 19, 20);
    if (step_ >= 14)
      text += fmt::format(R"(<text class="sign" x="{:.1f}" y="33.5">{}</text>)", middle, verdict_sign(*trial));
    for (std::size_t first = 0, next = 0; first < rows_.size(); first = next) {
      const Row& row = rows_[first];
      for (next = first + 1; !row.is_named && next < rows_.size() && rows_[next].marks[index] == row.marks[index];)
        ++next;
      const double inset = row.is_named ? 2 : 0;
      const double height = row.height * static_cast<double>(next - first) - 2 * inset;
      text += box(row.marks[index] == '1' ? "on" : "off", row.top + (row.is_named ? inset : 2), height);
    }
    return text + "</g>";
  }

  std::vector<Row> rows_;
  std::vector<Column> columns_;
  std::size_t crowd_ = 0;
  double left_ = 0;
  double step_ = 0;
  double bottom_ = 0;
};

std::string grid_figure(std::vector<Row> rows, std::vector<Column> columns, std::string caption) {
  if (rows.empty() || columns.empty()) return "";
  if (columns.size() > most_columns) {
    caption += fmt::format(" The middle {} trials are left out.", columns.size() - most_columns);
    columns.erase(columns.begin() + most_columns / 2, columns.end() - most_columns / 2);
  }
  return fmt::format("<figure><figcaption>{}</figcaption><div class=\"scroll\">{}</div></figure>\n", caption,
                     Grid(std::move(rows), std::move(columns)).svg());
}

std::string item_figure(const Contents& contents, const DeltaId& id, const std::vector<Column>& columns) {
  const auto found = std::ranges::find(contents.differences, id, [](const Difference& one) { return one.delta.id; });
  const std::optional<ListDelta> list =
      found == contents.differences.end() ? std::nullopt : ListDelta::of(found->delta);
  if (!list || list->edits().size() != columns[0].trial->mix.size()) return "";
  std::vector<Row> rows;
  for (const ListDelta::Edit& edit : list->edits()) {
    const bool matters = std::ranges::count(edit.in_bad ? found->delta.narrowed : found->delta.lacks, edit.item) > 0;
    rows.push_back({.label = (edit.in_bad ? "" : "no ") + edit.item, .role = matters ? Role::cause : Role::cleared});
  }
  return grid_figure(std::move(rows), columns,
                     html_prose(fmt::format("Then the same among the items of {}.", subject_of(id))));
}

}  // namespace

std::string search_pictures(const Contents& contents) {
  std::map<Stage, std::vector<Column>> stages;
  for (std::size_t i = 0; i < contents.trials.size(); ++i)
    stages[contents.trials[i].stage].push_back({i + 1, &contents.trials[i]});
  std::vector<Row> rows;
  rows.reserve(contents.differences.size());
  for (const auto& [delta, role] : contents.differences) rows.push_back({.label = subject_of(delta.id), .role = role});
  std::string text = grid_figure(
      std::move(rows), stages[Stage()],
      R"(Each column is one run. A filled cell took that difference from the failing side, and an empty one from the working side. )"
      R"(<span class="legend"><span class="chip fail">✕ the same failure</span> <span class="chip pass">✓ passed</span> <span class="chip other">? neither</span></span>)");
  std::size_t count = 0;
  for (const auto& [stage, columns] : stages) {
    if (stage.kind == Stage::Kind::items && ++count <= most_pictures)
      text += item_figure(contents, stage.delta, columns);
  }
  return text;
}

}  // namespace reprobox::report
