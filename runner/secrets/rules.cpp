#include "runner/secrets/rules.hpp"

#include <array>

#include "runner/formats/yaml/parse.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::embedded {
std::string_view secret_rules();
}

namespace reprobox::secrets {
namespace {

RE2::Options over_bytes() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return options;
}

re2::StringPiece piece_of(std::string_view text) { return {text.data(), text.size()}; }

void add_shapes(const yaml::Node& shapes, Rules& loaded) {
  loaded.all_shapes = std::make_unique<RE2::Set>(over_bytes(), RE2::UNANCHORED);
  for (const yaml::Node& group : shapes.items) {
    for (const yaml::Node& shape : group.items) {
      loaded.shapes.push_back({group.key, Pattern(shape.text.c_str())});
      loaded.all_shapes->Add(shape.text, nullptr);
    }
  }
  if (!loaded.all_shapes->Compile()) throw Error(Fault::machine, "the shapes of secrets do not compile");
}

Rules load_rules() {
  const yaml::Node document = yaml::parse(std::string(embedded::secret_rules()), "rules.yaml");
  const auto texts = [&](std::string_view path) {
    const yaml::Node* node = &document;
    for (const std::string& key : split(path, ".")) {
      node = node->find(key);
      if (node == nullptr) document.fail(fmt::format("`{}` is missing", path));
    }
    return node->as_texts("[pattern]");
  };
  const auto at = [&](std::string_view path) { return Pattern(texts(path)); };
  Rules loaded{.names = {Pattern(Strings{fmt::format(R"([\w.-]*(?i:{})[\w.-]*)", join(texts("names.stems"), "|"))}),
                         at("names.certain"), at("names.likely"), at("names.possible"), at("names.never"),
                         at("names.of_private_files")},
               .values = {at("values.switches"), at("values.quantities"), at("values.data"),
                          at("values.numbered_words"), at("values.paths_and_versions"), at("values.placeholders"),
                          at("values.code"), at("values.calls"), at("values.common_words")},
               .harmless = {at("harmless.names"), at("harmless.values")},
               .private_files = {at("files.private"), at("files.private_unless_code"), at("files.never_private"),
                                 at("files.private_content"), at("files.private_binary")},
               .kinds = {at("files.kinds.code"), at("files.kinds.shell"), at("files.kinds.settings"),
                         at("files.kinds.json"), at("files.kinds.xml")},
               .compressed = at("files.compressed")};
  add_shapes(*document.find("shapes"), loaded);
  return loaded;
}

}  // namespace

Pattern::Pattern(const Strings& alternatives)
    : compiled_(std::make_unique<RE2>("(?:" + join(alternatives, ")|(?:") + ")", over_bytes())) {
  if (!compiled_->ok()) throw Error(Fault::machine, "a rule for secrets does not compile: " + compiled_->error());
}

bool Pattern::matches(std::string_view whole) const { return RE2::FullMatch(piece_of(whole), *compiled_); }

bool Pattern::occurs_in(std::string_view text) const { return RE2::PartialMatch(piece_of(text), *compiled_); }

std::optional<std::size_t> Pattern::prefix_of(std::string_view text) const {
  re2::StringPiece match;
  if (!compiled_->Match(piece_of(text), 0, text.size(), RE2::ANCHOR_START, &match, 1)) return std::nullopt;
  return match.size();
}

std::optional<std::string_view> Pattern::find(std::string_view text, std::size_t start, int group) const {
  std::array<re2::StringPiece, 2> groups;
  if (!compiled_->Match(piece_of(text), start, text.size(), RE2::UNANCHORED, groups.data(), group + 1))
    return std::nullopt;
  return std::string_view(groups.at(group).data(), groups.at(group).size());
}

const Rules& rules() {
  static const Rules loaded = load_rules();
  return loaded;
}

}  // namespace reprobox::secrets
