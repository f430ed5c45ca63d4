#include "runner/intake/import/draft_manifest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runner/formats/manifest/writer.hpp"
#include "runner/intake/import/nearest.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t comment_width = 110;
constexpr std::string_view missing_script =
    "echo 'Put the failing commands into this manifest, under script.' >&2\nexit 2\n";

Json side_json(const DraftSide& side) {
  Json document = side.settings;
  document["os"] = side.os;
  if (!side.arch.empty()) document["arch"] = side.arch;
  if (!side.specs.empty()) document["packages"] = side.specs;
  if (!side.as_of.empty()) document["packages"]["as_of"] = side.as_of;
  return document;
}

// What a baseline must say to become `good`, since it is laid over `bad`.
Json changes(const Json& bad, const Json& good) {
  Json changed = Json::object();
  for (const auto& [key, value] : good.items()) {
    if (!value.is_object() && bad.value(key, Json()) != value) changed[key] = value;
  }
  for (const char* section : {"packages", "env", "limits", "system"}) {
    const Json from = bad.value(section, Json::object());
    const Json to = good.value(section, Json::object());
    for (const auto& [key, value] : to.items()) {
      if (from.value(key, Json()) != value) changed[section][key] = value;
    }
    for (const auto& [key, value] : from.items()) {
      if (!to.contains(key)) changed[section][key] = value.is_array() ? Json::array() : Json();
    }
  }
  return changed;
}

void add_remarks(const DraftSide& side, const std::string& path, Redactor& redactor, yaml::Comments& comments) {
  for (const auto& [manager, specs] : side.specs) {
    for (std::size_t i = 0; i < specs.size(); ++i) {
      const auto remark = side.remarks.find(specs[i]);
      if (remark == side.remarks.end()) continue;
      comments[fmt::format("{}/packages/{}/{}", path, manager, i)] = redactor.text(remark->second);
    }
  }
}

std::string wrapped(const std::string& sentence) {
  Strings lines{""};
  for (const std::string& word : split(sentence)) {
    if (lines.back().size() + word.size() >= comment_width) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
  return join(lines, "\n");
}

void use_nearest_in(DraftSide& side, images::Builder& builder, Strings& marks) {
  images::Request request{builder.read_os(side.os, {}), side.arch.empty() ? sandbox::host_arch() : side.arch,
                          side.specs, ""};
  for (const Substitute& substitute : replace_gone(builder, request)) {
    if (substitute.given.empty()) {
      side.dropped.push_back(substitute.mark());
    } else {
      side.remarks[substitute.given] = substitute.mark();
    }
    const std::string mark = substitute.given.empty()
                                 ? substitute.mark()
                                 : fmt::format("{} stands in for {}", substitute.given, substitute.asked);
    add_once(marks, mark);
  }
  side.specs = request.specs;
}

}  // namespace

Strings use_nearest(Draft& draft, images::Builder& builder) {
  Strings marks;
  use_nearest_in(draft.own, builder, marks);
  if (draft.baseline) use_nearest_in(*draft.baseline, builder, marks);
  if (!marks.empty()) {
    draft.notes.push_back(
        fmt::format("This differs from the report in {} that the archives no longer serve, so it may "
                    "not fail in the same way.",
                    counted(marks.size(), "version")));
  }
  return marks;
}

std::string manifest_text(const Draft& draft, Redactor& redactor) {
  Json document = side_json(draft.own);
  yaml::Comments comments;
  add_remarks(draft.own, "", redactor, comments);
  Strings heading{"Made by `reprobox import` from pasted text."};
  for (const std::string& note : draft.notes) heading.push_back(wrapped(note));
  heading.insert(heading.end(), draft.own.dropped.begin(), draft.own.dropped.end());
  if (draft.baseline) {
    document["baseline"] = changes(document, side_json(*draft.baseline));
    add_remarks(*draft.baseline, "/baseline", redactor, comments);
    for (const std::string& dropped : draft.baseline->dropped) heading.push_back("In the baseline, " + dropped);
  }
  document["reprobox"] = manifest_format;
  document["script"] = missing_script;
  document.update(draft.recipe);
  comments[""] = redactor.text(join(heading, "\n"));
  return manifest_yaml(redactor.json(document), comments);
}

}  // namespace reprobox::pasted
