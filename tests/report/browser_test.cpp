// The page as a real browser lays it out.
#include <re2/re2.h>

#include "images/client/client.hpp"
#include "runner/output/report/report.hpp"
#include "tests/sample_record/sample_record.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

// The page allows no script, so this one frames it and measures from outside. Contrast is WCAG's ratio.
constexpr std::string_view measuring_page = R"html(<!doctype html><body><script>
const channels = colour => colour.match(/[\d.]+/g).map(Number);
const luminance = colour => channels(colour).slice(0, 3).map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0);
function ground(element) {
  const colour = getComputedStyle(element).backgroundColor;
  return channels(colour)[3] < 1 && element.parentElement ? ground(element.parentElement) : luminance(colour);
}
function measure(frame) {
  const page = frame.contentDocument;
  page.querySelectorAll('details').forEach(part => part.open = true);
  const hasText = element => [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim());
  const contrasts = [...page.body.querySelectorAll('*:not(svg *)')].filter(hasText).map(element => {
    const both = [luminance(getComputedStyle(element).color) + 0.05, ground(element) + 0.05];
    return Math.max(...both) / Math.min(...both);
  });
  const width = selector => page.querySelector(selector).getBoundingClientRect().width;
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth, ground: ground(page.body),
    contrast: Math.min(...contrasts), walk: width('.walk'), interval: width('.rates i')});
}
</script><iframe src="page.html" style="width:WIDTHpx;height:800px;color-scheme:SCHEME" onload="measure(this)"></iframe>)html";

Record record_with_drawings() {
  Record record = searched_record(30);
  Bisection& search = *record.bisect;
  Delta& delta = search.causes[0][0];
  delta.last_good = "1200000";
  delta.first_bad = "1300000";
  delta.changes = {{"module.py", "@@ -1 +1 @@\n-" + std::string(200, 'a') + "\n+" + std::string(200, 'b') + "\n"}};
  for (const int value : {33, 17, 15, 3, 9, 13, 11, 12}) {
    search.log.push_back(
        {{Stage::Kind::number, delta.id}, std::to_string(value * 100000), value > 12 ? Verdict::fail : Verdict::pass});
  }
  search.by_rate = true;
  search.bad_side = {100, 40};
  search.mechanism = {std::string(300, 'x')};
  return record;
}

class PageInABrowser : public testing::TestWithParam<std::tuple<std::string, int>> {};

TEST_P(PageInABrowser, FitsTheWidthAndCanBeRead) {
  if (!have_program("chromium-headless-shell")) GTEST_SKIP() << "needs `./dev install browser`";
  const auto& [scheme, width] = GetParam();
  const TemporaryFolder folder;
  const images::Store store(folder.path() / "store");
  write_file(folder.path() / "page.html", report::html(report::contents_of(record_with_drawings(), store, {})));
  write_file(folder.path() / "frame.html",
             replace_all(replace_all(std::string(measuring_page), "WIDTH", std::to_string(width)), "SCHEME", scheme));
  const images::Reply reply = images::call(
      {.command = {"chromium-headless-shell", "--no-sandbox", "--allow-file-access-from-files",
                   "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + (folder.path() / "profile").native(),
                   "--dump-dom", (folder.path() / "frame.html").native()},
       .timeout = Seconds(120)});
  std::string measured;
  ASSERT_TRUE(RE2::PartialMatch(reply.out, R"(<body>(\{.*\}))", &measured)) << reply.out << reply.err;
  const Json layout = Json::parse(measured);
  EXPECT_EQ(layout["overflow"], 0);
  EXPECT_EQ(layout["ground"] < 0.5, scheme == "dark");
  EXPECT_GE(layout["contrast"], 4.5);
  EXPECT_GT(layout["walk"], width / 2);
  EXPECT_GT(layout["interval"], 10);
}

INSTANTIATE_TEST_SUITE_P(All, PageInABrowser,
                         testing::Combine(testing::Values("light", "dark"), testing::Values(360, 1200)));

}  // namespace
}  // namespace reprobox::tests
