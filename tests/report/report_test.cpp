#include "runner/output/report/report.hpp"

#include <re2/re2.h>

#include <random>

#include "images/client/client.hpp"
#include "tests/sample_record/sample_record.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

report::Contents contents_for(const Record& record) {
  const TemporaryFolder home;
  return report::contents_of(record, images::Store(home.path()), {});
}

std::string markdown_for(const Record& record) { return report::markdown(contents_for(record)); }
std::string page_for(const Record& record) { return report::html(contents_for(record)); }

int occurrences(std::string text, const std::string& pattern) { return RE2::GlobalReplace(&text, pattern, ""); }

// `text` in every place that a stranger can fill.
Record record_full_of(const std::string& text, std::size_t count = 3) {
  Record record = searched_record(count);
  record.manifest.name = record.version = record.created = record.host.cpu = record.host.kernel = text;
  record.outcome->out = record.outcome->err = record.outcome->process = text;
  record.outcome->frames.assign(1, {text, text, text, text, 1});
  record.outcome->missing = {sandbox::Missing{text}};
  Environment& environment = record.manifest.own.environment;
  environment["script"] = environment["setup"] = text;
  Bisection& search = *record.bisect;
  for (Delta& delta : search.deltas) {
    environment[file_id("/" + delta.id.text() + text)] = {{"text", text}, {"mode", "644"}};
    delta = {DeltaId(delta.id.text() + text), text + "1", text, {DeltaId(text)}, {}, false, text, text};
    delta.not_narrowed = text;
    environment[delta.id] = search.fix_values[delta.id] = text;
    search.causes.push_back({delta});
    search.fix.push_back(delta.id);
    search.mechanism.push_back(text);
  }
  record.failure = {.summary = text, .excerpt = {text}};
  search.further = {{*record.failure, search.causes[0]}};
  search.unresolved = 1;
  search.other_failures = {{text, 1}};
  search.reason = search.fix_caveat = text;
  search.ruled_out_items = {text};
  search.log.push_back({{Stage::Kind::versions, DeltaId(text)}, text, Verdict::fail, text});
  search.log.push_back({{}, "1", Verdict::unresolved, text});
  return record;
}

TEST(Page, DrawsAWalkInTheOrderOfItsValuesWithItsTurningPoint) {
  Record record = searched_record(2);
  Delta& delta = record.bisect->causes[0][0];
  delta.last_good = "12";
  delta.first_bad = "13";
  for (const int value : {33, 17, 9, 13, 11, 12, 12}) {
    record.bisect->log.push_back(
        {{Stage::Kind::number, delta.id}, std::to_string(value), value > 12 ? Verdict::fail : Verdict::pass});
  }
  const std::string page = page_for(record);
  re2::StringPiece rest(page);
  Strings stops;
  for (std::string style, value;
       RE2::FindAndConsume(&rest, R"re(<li class="([a-z ]+)"><code>(\d+))re", &style, &value);)
    stops.push_back(value + " " + style);
  EXPECT_EQ(stops, (Strings{"9 pass", "11 pass", "12 pass edge", "13 fail edge", "17 fail", "33 fail"}));
}

TEST(Page, DrawsRatesWithTheirIntervalsOnlyWhereResultsVaried) {
  Record record = searched_record(2);
  EXPECT_THAT(page_for(record), Not(HasSubstr("How often it fails")));
  record.bisect->by_rate = true;
  record.bisect->bad_side = {100, 40};
  EXPECT_THAT(page_for(record), HasSubstr(R"(<i style="left:30.9%;width:18.9%"></i><b style="left:40.0%">)"));
}

TEST(Overview, OpensWithTheFailureTheCauseAndTheFix) {
  Record record = searched_record(30);
  record.outcome->frames.assign(3, {"walk", "plugin.so"});
  record.outcome->process = "host";
  record.failure = {.summary = "boom", .excerpt = {"one", "two", "boom"}};
  record.bisect->mechanism = {"it loads another library"};
  const Strings lines = split_lines(sections_text(overview_sections(record)));
  EXPECT_THAT(Strings(lines.begin(), lines.begin() + 4),
              testing::ElementsAre(testing::StartsWith("Crash"), HasSubstr("walk"), testing::StartsWith("Cause"),
                                   testing::StartsWith("Fix")));
  for (const char* detail : {"in the process host", "| two", "it loads another library", "Ruled out"})
    EXPECT_THAT(join(lines, "\n"), HasSubstr(detail));
}

TEST(Report, ALimitThatTheHostCouldNotApplyIsNotRuledOut) {
  Record record = searched_record(2);
  record.bisect->deltas.push_back({"limit:memory", nullptr, "1G"});
  const std::string ruled_out = "Ruled out:.*memory|memory.*ruled out";
  EXPECT_EQ(occurrences(markdown_for(record), ruled_out), 2);
  record.bisect->untested = {"limit:memory"};
  EXPECT_EQ(occurrences(markdown_for(record), ruled_out), 0);
  EXPECT_THAT(markdown_for(record), HasSubstr("**Not tested:** the memory limit"));
}

TEST(Markdown, GivesTheAnswerFirstAndFoldsTheRest) {
  const std::string text = markdown_for(searched_record(30));
  std::size_t at = 0;
  for (const char* part : {"`SIGABRT` when `V1` is `value-1`", "**Cause:**", "**Fix:** `unset V1`",
                           "\nit also loads libodd.so.1\n", "walk at plugin.cpp:6", "reprobox run bug.tar.gz",
                           "Held equal", "`6.1.0`", "<details>", "V30=value-30", "the working side with V1"}) {
    at = text.find(part, at);
    ASSERT_NE(at, std::string::npos) << part << " is missing or out of order in\n" << text;
  }
}

TEST(Markdown, PutsATrialOverListItemsInWords) {
  Record record = searched_record(2);
  record.bisect->log.push_back(
      {.stage = {Stage::Kind::parts}, .mix = "10100", .verdict = Verdict::pass, .outcome = "pass"});
  EXPECT_THAT(markdown_for(record), HasSubstr("2 of 5 differences and list items"));
}

TEST(Markdown, ClaimsNothingOfAManifest) {
  const std::string text = markdown_for({.manifest = manifest_from({{"env", {{"TZ", "UTC"}, {"HOME", nullptr}}}})});
  for (const char* part : {"has not been run", "TZ=UTC", "HOME is unset", "not settled"})
    EXPECT_THAT(text, HasSubstr(part));
  for (const char* part : {"Cause", "ruled out"}) EXPECT_THAT(text, Not(HasSubstr(part)));
}

TEST(Markdown, RulesNothingOutAfterAnUnfinishedSearch) {
  Record record = searched_record(4);
  *record.bisect = {.status = Status::inconclusive,
                    .reason = "stopped",
                    .deltas = record.bisect->deltas,
                    .suspects = {"env:V2"},
                    .log = record.bisect->log};
  const std::string text = markdown_for(record);
  for (const char* part : {"the cause is not known", "| suspect |"}) EXPECT_THAT(text, HasSubstr(part));
  for (const char* part : {"ruled out", "confirmed"}) EXPECT_THAT(text, Not(HasSubstr(part)));
}

TEST(Markdown, ShowsWhatAnExplorationFound) {
  Record record = searched_record(1);
  record.bisect.reset();
  record.explore = Exploration{.flips = {{Delta{"limit:stack", "64M", "8M"}}}, .evidence = {FlipEvidence()}};
  EXPECT_THAT(markdown_for(record), HasSubstr("`limits: {stack: 8M}`"));
  EXPECT_THAT(markdown_for(record), HasSubstr("reprobox explore bug.tar.gz"));
}

TEST(Markdown, NamesEveryVariableBeforeShowingAnyInFull) {
  Record record = searched_record(200);
  for (const Delta& delta : record.bisect->deltas) record.manifest.own.environment[delta.id] = std::string(3000, 'x');
  EXPECT_EQ(occurrences(markdown_for(record), R"(\nV\d+=x)"), 200);
}

TEST(Markdown, FitsACommentWhateverTheInput) {
  std::mt19937 random(7);
  for (const std::string piece : {"`", "é", "\n", "| a ", "\x01", "`_ a "}) {
    std::string text;
    for (std::size_t count = 300 + random() % 400; count > 0; --count) text += piece;
    const std::string result = markdown_for(record_full_of(text, 26));
    EXPECT_LE(result.size(), report::longest_markdown);
    EXPECT_EQ(printable(result), result) << "cut inside a character";
    for (const char* part : {"**Cause 1:**", "**Fix:**", "reprobox run"}) EXPECT_THAT(result, HasSubstr(part));
  }
}

TEST(Markdown, KeepsTheEndOfLongOutput) {
  Record record = searched_record(2000);
  for (int line = 1; line <= 12'000; ++line) record.outcome->out += fmt::format("line {}\n", line);
  const std::string text = markdown_for(record);
  EXPECT_LE(text.size(), report::longest_markdown);
  EXPECT_THAT(text, HasSubstr("line 12000\n"));
  EXPECT_THAT(text, HasSubstr("lines left out"));
}

TEST(Markdown, StrangersTextStaysCodeInGitHubsRenderer) {
  if (!have_program("cmark-gfm")) GTEST_SKIP() << "cmark-gfm is not installed";
  const std::string text = markdown_for(record_full_of(hostile_text()));
  EXPECT_EQ(printable(text), text);
  std::string page =
      images::call({.command = {"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"}, .input = text}).out;
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;EVIL"));
  EXPECT_EQ(occurrences(page, "<details>"), occurrences(page, "</details>"));
  EXPECT_EQ(occurrences(page, ">cause</strong></td>"), 3) << "a pipe moved a cell";
  RE2::GlobalReplace(&page, "<code[^>]*>[^<]*</code>", "");
  for (const char* part : {"EVIL", "<a ", "<img", "<script", "@", "`"}) EXPECT_THAT(page, Not(HasSubstr(part)));
}

TEST(Page, StrangersTextStaysText) {
  const std::string page = page_for(record_full_of(hostile_text()));
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;EVIL"));
  for (const char* part : {"<script", "<img", "<a ", "\x1b", "url(", "@import"})
    EXPECT_THAT(page, Not(HasSubstr(part)));
  for (const std::string tag : {"details", "pre", "title"})
    EXPECT_EQ(occurrences(page, "<" + tag + ">"), occurrences(page, "</" + tag + ">"));
}

TEST(Page, DrawsAColumnForEachTrial) {
  for (const std::size_t count : {5, 300}) {
    const Record record = searched_record(count);
    const std::string page = page_for(record);
    EXPECT_EQ(occurrences(page, "<g class=\"pass\">"), 1);
    EXPECT_EQ(occurrences(page, "<g class=\"fail\">"), record.bisect->log.size() - 1);
    EXPECT_EQ(occurrences(page, "<text class=\"label strong\"[^>]*>V1<"), 1);
    EXPECT_EQ(occurrences(page, "<td class=\"verdict\">"), count);
  }
}

TEST(Page, DrawsTheItemsOfAList) {
  Record record = searched_record(1);
  record.bisect->deltas = {{.id = "env:LD_PRELOAD", .bad = "a.so:b.so", .narrowed = {"b.so"}}};
  record.bisect->causes = {record.bisect->deltas};
  record.bisect->log.push_back({{Stage::Kind::items, "env:LD_PRELOAD", 1}, "01", Verdict::fail, "SIGABRT"});
  const std::string page = page_for(record);
  EXPECT_EQ(occurrences(page, "<text class=\"label strong\"[^>]*>b.so<"), 1);
  EXPECT_THAT(page, HasSubstr("<mark>b.so</mark>"));
}

}  // namespace
}  // namespace reprobox::tests
