#include "images/apt/retirement.hpp"

#include <set>
#include <utility>

#include "sandbox/base/json_keys.hpp"

namespace reprobox::images {

REPROBOX_JSON_KEYS(Retirement) {
  keys.added("main_archived", value.main_archived);
  keys.added("security_archived", value.security_archived);
  keys.added("updates_gone", value.updates_gone);
  keys.added("security_gone", value.security_gone);
}

namespace {

// apt prints "Err:3 URL SUITE Release", and the reason on the next line. A mirror that is busy has lost nothing.
std::set<std::string> missing_suites(const std::string& output) {
  std::set<std::string> suites;
  const Strings lines = split_lines(output);
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    const Strings words = split(lines[i]);
    const std::string reason = trim(lines[i + 1]);
    const bool missing = reason.starts_with("404") || reason.starts_with("410") || reason.starts_with("File not found");
    if (missing && words.size() == 4 && words[0].starts_with("Err") && words[3] == "Release") suites.insert(words[2]);
  }
  return suites;
}

Json retirement_question(Mirrors mirrors, const DebianRelease& release) {
  mirrors.retirement = {};
  return {"retirement", sources_list(mirrors, release, ""), mirrors.main_archive};
}

}  // namespace

bool follow_retirement(Mirrors& mirrors, const DebianRelease& release, const std::string& output) {
  const std::set<std::string> missing = missing_suites(output);
  Retirement& now = mirrors.retirement;
  const Retirement before = now;
  if (missing.contains(release.codename)) {
    if (now.main_archived || mirrors.main_archive.empty()) return false;
    now.main_archived = true;
  } else if (missing.contains(release.codename + "-updates")) {
    now.updates_gone = true;
  }
  if (missing.contains(release.security_suite())) {
    if (!now.security_archived && !mirrors.security_archive.empty()) {
      now.security_archived = true;
    } else if (now.main_archived || release.is_past_support()) {
      now.security_gone = true;  // for a release that still gets fixes, doing without them would be no remedy
    }
  }
  return now != before;
}

void recall_retirement(const Store& store, Mirrors& mirrors, const DebianRelease& release) {
  const std::optional<Json> known = store.recall(retirement_question(mirrors, release));
  mirrors.retirement = known ? known->get<Retirement>() : Retirement{};
}

void remember_retirement(Store& store, const Mirrors& mirrors, const DebianRelease& release) {
  const Json question = retirement_question(mirrors, release);
  if (mirrors.retirement != Retirement{} || store.recall(question)) store.remember(question, mirrors.retirement);
}

}  // namespace reprobox::images
