#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "runner/model/wording.hpp"
#include "runner/output/report/charts.hpp"
#include "runner/output/report/listings.hpp"
#include "runner/output/report/picture.hpp"
#include "runner/output/report/prose.hpp"
#include "runner/output/report/sides.hpp"

namespace reprobox::embedded {
std::string_view report_style();
}

namespace reprobox::report {
namespace {

constexpr std::size_t most_open_rows = 12;

std::string each_in(std::string_view tag, const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("<{0}>{1}</{0}>", tag, html_prose(line));
  return text;
}

std::string bullets(const Strings& lines) { return lines.empty() ? "" : "<ul>" + each_in("li", lines) + "</ul>"; }

std::string preformatted(const Strings& lines) {
  return lines.empty() ? "" : "<pre>" + html_text(join(lines, "\n")) + "</pre>";
}

std::string diff_block(const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) {
    const bool is_heading = line.starts_with("--- ") || line.starts_with("+++ ") || line.starts_with("@@");
    const char* tag = is_heading ? "b" : line.starts_with('-') ? "del" : line.starts_with('+') ? "ins" : "span";
    text += fmt::format("<{0}>{1}</{0}>\n", tag, html_text(line));
  }
  return lines.empty() ? "" : "<pre class=\"diff\">" + text + "</pre>";
}

std::string titled(std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", title, body);
}

std::string fold(const std::string& title, const std::string& body) {
  return fmt::format("<details><summary>{}</summary>{}</details>\n", html_prose(title), body);
}

const char* tone_of(Section::Topic topic) {
  using Topic = Section::Topic;
  if (topic == Topic::other) return "plain";
  if (topic == Topic::failure) return "fail";
  return topic == Topic::pass || topic == Topic::fix ? "pass" : "cause";
}

std::string answer_card(const Sections& answer) {
  std::string text;
  for (const Section& section : answer) {
    if (section.lines.empty()) continue;
    text += fmt::format("<dt class=\"{}\">{}</dt><dd>{}</dd>\n", tone_of(section.topic), html_text(section.label),
                        each_in("p", section.lines));
  }
  return text.empty() ? "" : "<dl class=\"answer\">" + text + "</dl>\n";
}

// The items that matter are marked.
std::string side_cell(const DeltaId& id, const Json& value, const Strings& marked) {
  if (!value.is_string() || value_text(value).empty())
    return fmt::format("<td class=\"quiet\">{}</td>", html_text(describe_value(id, value)));
  const std::string whole = printable_line(value.get<std::string>(), 2000);
  std::string text;
  for (std::size_t start = 0, end = 0; start < whole.size(); start = end + 1) {
    end = std::min(whole.find_first_of(": ", start), whole.size());
    const std::string item = whole.substr(start, end - start);
    text += std::ranges::count(marked, item) > 0 ? "<mark>" + html_text(item) + "</mark>" : html_text(item);
    if (end < whole.size()) text += whole[end] == ':' ? ":<wbr>" : " ";
  }
  return "<td class=\"value\">" + text + "</td>";
}

std::string side_table(std::span<const Difference> differences) {
  std::string text =
      "<table><thead><tr><th>Difference</th><th class=\"pass\">Working side</th><th class=\"fail\">Failing "
      "side</th><th>Verdict</th></tr></thead><tbody>\n";
  for (const auto& [delta, role] : differences) {
    const std::string with =
        delta.with.empty() ? "" : fmt::format(" <small>with {}</small>", counted(delta.with.size(), "other"));
    text += fmt::format("<tr{}><th>{}{}</th>{}{}<td class=\"verdict\">{}</td></tr>\n",
                        role == Role::cause ? " class=\"cause\"" : "", html_text(subject_of(delta.id)), with,
                        side_cell(delta.id, delta.good, delta.lacks), side_cell(delta.id, delta.bad, delta.narrowed),
                        role_words(role));
  }
  return text + "</tbody></table>\n";
}

std::string both_sides(const Contents& contents) {
  const std::vector<Difference> differences = by_role(contents.differences);
  if (differences.empty()) return "";
  if (differences.size() <= most_open_rows) return side_table(differences);
  const std::size_t open =
      std::max<std::size_t>(most_open_rows / 2, std::ranges::count(differences, Role::cause, &Difference::role));
  const std::span<const Difference> rest = std::span(differences).subspan(open);
  return side_table(std::span(differences).first(open)) +
         (rest.empty() ? "" : fold(counted(rest.size(), "more difference"), side_table(rest)));
}

std::string folded_listings(const Contents& contents) {
  std::string text;
  for (const Listing& listing : contents.listings) text += fold(listing.title, preformatted(listing.lines));
  const Listing trials = trial_listing(contents);
  return trials.lines.empty() ? text : text + fold(trials.title, preformatted(trials.lines));
}

}  // namespace

std::string html(const Contents& contents) {
  std::string page = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>
{}</style>
</head>
<body>
<main>
<header><p class="name">{}</p><h1>{}</h1><p class="method">{}</p></header>
)",
                                 html_text(contents.title), embedded::report_style(),
                                 contents.name.empty() ? "reprobox report" : html_text(contents.name),
                                 html_prose(contents.title), html_text(contents.method));
  page += answer_card(contents.answer);
  page += titled("Where it turns", walk_figures(contents));
  page += titled("How often it fails", rate_figure(contents.rates));
  page += titled("The change", diff_block(contents.change));
  if (!contents.mechanism.empty())
    page +=
        titled("Mechanism", fmt::format("<p class=\"quiet\">{}</p>{}", mechanism_intro, bullets(contents.mechanism)));
  page += titled("The search", search_pictures(contents));
  page += titled("The two sides", both_sides(contents));
  page += titled("Backtrace", preformatted(contents.backtrace));
  page += titled("Python stack, innermost first", preformatted(contents.python_stack));
  page += titled("First invalid access, by Valgrind", preformatted(contents.memcheck));
  page += titled("Last output", preformatted(contents.last_output));
  page += titled("Replay", "<p>" + html_text(contents.replay_intro) + "</p>" + preformatted(contents.replay));
  page += titled("Held equal, and so not tested", bullets(contents.held_equal));
  page += titled("In full", folded_listings(contents));
  return page + "<footer>" + each_in("p", contents.notes) + "</footer>\n</main>\n</body>\n</html>\n";
}

}  // namespace reprobox::report
