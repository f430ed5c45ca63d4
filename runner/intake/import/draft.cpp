#include "runner/intake/import/draft.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "images/build/ecosystems.hpp"
#include "images/pip/version.hpp"
#include "runner/intake/import/choice.hpp"
#include "runner/intake/import/forms.hpp"
#include "runner/intake/import/releases.hpp"

namespace reprobox::pasted {
namespace {

// "1.2" of name=1.2=build and of name==1.2
std::string version_in(const std::string& spec) {
  const Strings parts = split(spec, "=");
  return parts.size() > 1 ? parts[1] : "";
}

// Lists of one system's packages give it away even where no line names it.
std::string foreign_system(const Choice& choice) {
  if (!choice.value("foreign").empty()) return choice.value("foreign");
  const std::string prefix = choice.value("prefix") + choice.value("env", "HOME");
  const auto has = [&](const char* name) { return choice.find("conda", name) || choice.find("pip", name); };
  if (has("ld_impl_linux-64") || has("libgcc-ng") || !choice.value("os").empty()) return "";
  if (prefix.starts_with("/Users/") || has("libcxx") || has("appnope") || has("pyobjc-core")) return "macOS";
  return contains(prefix, ":\\") || has("vs2015_runtime") || has("ucrt") || has("pywin32") ? "Windows" : "";
}

bool is_bound_to_its_system(const std::string& name) {
  static const RE2 names(
      "appnope|pyobjc.*|python\\.app|tensorflow-(macos|metal)|.*_(osx|win)-\\w+|cctools|ld64|tapi|sigtool|libcxx.*|"
      "libgfortran\\d?|libintl.*|_openmp_mutex|llvm-openmp|pywin32.*|pywinpty|win_inet_pton|wincertstore|winpty|ucrt|"
      "vc|"
      "vc\\d+_runtime|vcomp\\d+|vs\\d+.*|m2w64-.*|msys2-.*|libwinpthread");
  return RE2::FullMatch(name, names);
}

// For the specifiers of requires-python.
bool is_within(const std::string& version, const std::string& range) {
  return std::ranges::all_of(split(range, ", "), [&](const std::string& specifier) {
    std::string test, bound, wildcard;
    if (!RE2::FullMatch(specifier, R"(([<>=!~]=?)(\d+(?:\.\d+)*)(\.\*)?)", &test, &bound, &wildcard)) return false;
    const int order = images::pip::compare_versions(version, bound);
    if (test == "~=") return order >= 0 && version.starts_with(bound.substr(0, bound.rfind('.') + 1));
    if (test == "==" || test == "!=") return (version + ".").starts_with(bound + ".") == (test == "==");
    return order == 0 ? test.ends_with('=') : (order > 0) == test.starts_with('>');
  });
}

class SideMaker {
 public:
  SideMaker(const Choice& choice, Strings& notes) : choice_(choice), notes_(notes), foreign_(foreign_system(choice)) {}

  DraftSide make() {
    choose_system();
    for (const auto& [entry, fact] : choice_.facts) {
      const bool is_package = images::find_ecosystem(fact->kind) != nullptr;
      const bool is_setting = fact->kind == "env" || fact->kind == "limits" || fact->kind == "system";
      const std::string why = is_package ? add_package(*fact) : is_setting ? add_setting(*fact) : "";
      if (!why.empty()) entry->left_out = why;
    }
    choose_python();
    side_.as_of = choice_.value("as_of");
    for (const auto& [channel, count] : channels_) {
      note(
          fmt::format("{} came from the channel {}, which is not used. Add the conda spec \"--channel {}\" and run "
                      "with --allow network, or import with --nearest.",
                      counted(count, "conda package"), channel, channel));
    }
    return side_;
  }

 private:
  void note(const std::string& text) { add_once(notes_, text); }

  void choose_system() {
    side_.os = choice_.value("os").empty() ? std::string(default_os) : choice_.value("os");
    if (!foreign_.empty()) {
      note(
          fmt::format("The report is from {}. This is a Linux approximation, with the same versions in other builds: "
                      "passing here proves nothing about {}.",
                      foreign_, foreign_));
      return;
    }
    side_.arch = choice_.value("arch");
    if (!choice_.value("os").empty()) return;
    const std::string other = choice_.value("other os");
    note(other.empty() ? fmt::format("No OS is named, so this uses {}.", default_os)
                       : fmt::format("The report is from {}, but this uses {}. To come closer, set `os` to that "
                                     "system's docker:// image.",
                                     other, default_os));
  }

  std::string add_package(const Fact& fact) {
    if (!foreign_.empty() && is_bound_to_its_system(fact.key)) return "a package for " + foreign_;
    std::string spec = fact.value;
    if (fact.kind == "conda" && !foreign_.empty() && std::ranges::count(spec, '=') == 2 && !contains(spec, "==") &&
        spec.find_first_of("<>") == std::string::npos) {
      spec.erase(spec.rfind('='));
    }
    if (fact.kind == "pip" && conda_has(fact)) return "conda installs it";
    if (fact.kind == "pip" && contains(spec, " @ "))
      note("Some pip packages come from URLs: run with --allow network.");
    if (!fact.channel.empty()) {
      ++channels_[fact.channel];
      side_.remarks[spec] = "from the channel " + fact.channel;
    }
    side_.specs[fact.kind].push_back(spec);
    return "";
  }

  bool conda_has(const Fact& fact) const {
    const auto same = [&](const std::string& name) {
      const Fact* other = choice_.find("conda", name);
      return other != nullptr && version_in(other->value) == version_in(fact.value);
    };
    return same(fact.key) || same(replace_all(fact.key, "-", "_")) || same(replace_all(fact.key, "-", "."));
  }

  std::string add_setting(const Fact& fact) {
    static const RE2 of_other_systems("DYLD_\\w+|__CF\\w+|XPC_\\w+|TMPDIR|TEMP|TMP|COMMAND_MODE|HOMEBREW_\\w+");
    if (fact.kind == "env" && describes_a_session(fact.key)) return "it describes the reporter's session and folders";
    if (!foreign_.empty() && (fact.kind == "limits" || RE2::FullMatch(fact.key, of_other_systems))) {
      return "a setting of " + foreign_;
    }
    std::string prefix = choice_.value("env", "CONDA_PREFIX");
    if (prefix.empty()) prefix = choice_.value("prefix");
    std::string value = fact.value;
    if (fact.kind == "env" && prefix.size() > 1) value = replace_all(value, prefix + "/", "/opt/conda/");
    if (value != fact.value) note(fmt::format("{} points into the conda environment, now /opt/conda.", fact.key));
    side_.settings[fact.kind][fact.key] = value;
    return "";
  }

  void choose_python() {
    const std::string version = choice_.value("python");
    if (choice_.find("conda", "python") != nullptr) return;
    if (version.empty() && !choice_.value("pythons").empty()) return choose_python_within(choice_.value("pythons"));
    if (version.empty()) {
      if (side_.specs.contains("pip")) note("No Python version is given, so the pip packages get the OS's.");
      return;
    }
    const auto* release = std::ranges::find(known_releases, side_.os, &Release::os);
    const bool from_os =
        release != known_releases.end() && (std::string(release->python) + ".").starts_with(version + ".");
    if (from_os && choice_.find("apt", "python3") != nullptr) return;
    const std::string spec = from_os ? "python3" : "python=" + version;
    side_.specs[from_os ? "apt" : "conda"].push_back(spec);
    if (!from_os) note(fmt::format("Python {} is not that of {}, so it comes from conda.", version, side_.os));
  }

  void choose_python_within(const std::string& range) {
    const auto* release = std::ranges::find(known_releases, side_.os, &Release::os);
    const bool from_os = release != known_releases.end() && is_within(std::string(release->python), range);
    side_.specs[from_os ? "apt" : "conda"].push_back(from_os ? "python3" : "python" + range);
  }

  const Choice& choice_;
  Strings& notes_;
  std::string foreign_;
  std::map<std::string, std::size_t> channels_;
  DraftSide side_;
};

std::string source_of_baseline(const Choice& working) {
  const auto amendment = std::ranges::find_if(working.facts, [](const auto& item) { return item.second->earlier; });
  const auto listing =
      std::ranges::find_if(working.facts, [](const auto& item) { return item.first->label == Label::works; });
  if (amendment == working.facts.end() && listing == working.facts.end()) return "The report lists two environments.";
  const Entry& entry = *(amendment != working.facts.end() ? amendment : listing)->first;
  const std::string place = fmt::format("{}:{}", fs::path(entry.file).filename().native(), entry.line);
  if (amendment == working.facts.end()) {
    return fmt::format("The report lists two environments. The one that it says works, from {}, is the baseline.",
                       place);
  }
  if (entry.form == form::sentence || entry.label == Label::works) {
    return fmt::format("The baseline is the same with the versions that the report says work, from {}.", place);
  }
  return fmt::format("The log replaces packages, from {}. The versions from before are taken for the baseline.", place);
}

// A sentence whose versions served neither side is text like any other.
void forget_idle_sentences(std::vector<Entry>& entries, const Choice& own, const std::optional<Choice>& working) {
  const auto serves = [](const Choice& choice, const Fact& fact) { return choice.find(fact.kind, fact.key) == &fact; };
  for (Entry& entry : entries) {
    if (entry.form != form::sentence) continue;
    std::vector<Fact> used;
    for (const Fact& fact : entry.facts) {
      if (serves(own, fact) || (working && serves(*working, fact))) used.push_back(fact);
    }
    if (used.empty()) entry = {.file = entry.file, .line = entry.line, .text = entry.text};
    entry.facts = std::move(used);
  }
}

}  // namespace

Draft make_draft(std::vector<Entry>& entries) {
  const auto [own, working] = choose_facts(entries);
  Draft draft;
  draft.own = SideMaker(own, draft.notes).make();
  if (working) {
    draft.baseline = SideMaker(*working, draft.notes).make();
    draft.notes.push_back(source_of_baseline(*working));
  }
  forget_idle_sentences(entries, own, working);
  return draft;
}

}  // namespace reprobox::pasted
