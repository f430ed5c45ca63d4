#include "runner/formats/yaml/parse.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "sandbox/base/error.hpp"

namespace reprobox::yaml {
namespace {

constexpr std::size_t deepest = 32;
constexpr std::size_t most_nodes = 200'000;
constexpr std::size_t most_expanded_bytes = 16 * mebibyte;
constexpr std::size_t most_opening_brackets = 50'000;

void refuse_tab_indent(const Place& place, std::size_t offset) {
  const std::string_view text = place.document->text;
  if (offset > text.size() || std::cmp_greater(place.column, offset)) return;
  const std::string_view line = text.substr(offset - place.column);
  const std::size_t first_other = line.find_first_not_of(' ');
  if (first_other != std::string_view::npos && line[first_other] == '\t') {
    Place{place.document, place.line, static_cast<int>(first_other)}.fail("this line is indented with a tab",
                                                                          "YAML is indented with spaces.");
  }
}

// Keys that the map states itself win over merged ones, and earlier merged maps over later ones.
void merge_and_check_keys(Node& map) {
  std::set<std::string> keys;
  std::vector<Node> own;
  std::vector<Node> merged;
  for (Node& item : map.items) {
    if (item.key == "<<") {
      for (const Node& source : item.is_list() ? item.items : std::vector{item}) {
        std::ranges::copy(source.as_map("<<: *common"), std::back_inserter(merged));
      }
    } else if (keys.insert(item.key).second) {
      own.push_back(std::move(item));
    } else {
      item.key_place.fail(fmt::format("duplicate key `{}`", printable_line(item.key, 60)), "Keep one of the two.");
    }
  }
  std::ranges::copy_if(merged, std::back_inserter(own), [&](const Node& item) { return keys.insert(item.key).second; });
  map.items = std::move(own);
}

// yaml-cpp's own tree hides duplicate keys, ignores merge keys and has no limits, so this builds ours from its events.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const Document> document) : document_(std::move(document)) {}

  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++documents_ > 10) place_of(mark).fail("this is not valid YAML", "Look for a stray comma or bracket.");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    refuse_run_on_key();
    add({.place = place_of(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (!open_.empty() && !open_.back().is_flow) refuse_tab_indent(place_of(mark), mark.pos);
    // Quoted text has the tag `!` too, so only the document itself shows a bare one.
    const std::string_view written =
        std::string_view(document_->text).substr(std::min<std::size_t>(mark.pos, document_->text.size()));
    if (tag.starts_with('!') && (tag.size() > 1 || written.starts_with('!'))) {
      place_of(mark).fail("YAML reads a leading `!` as a tag", "Put the value in quotes.");
    }
    last_scalar_is_plain_ = tag == "?";
    const bool joins_lines = last_scalar_is_plain_ && anchor == YAML::NullAnchor && !written.starts_with(value);
    add({.type = Node::Type::text, .text = value, .place = place_of(mark), .joins_lines = joins_lines}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) place_of(mark).fail("this alias stands inside its own anchor");
    count_copy(found->second, place_of(mark), open_.size());
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::Type::list, mark, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Type::map, mark, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    bool is_flow;
    std::optional<Node> key;
  };

  Place place_of(const YAML::Mark& mark) const { return {document_, mark.line, mark.column}; }

  // YAML reads {TZ:UTC} as one key with a null value, which would silently unset a variable or remove a file.
  void refuse_run_on_key() const {
    if (open_.empty() || !open_.back().is_flow || !last_scalar_is_plain_) return;
    const std::optional<Node>& key = open_.back().key;
    if (!key || !contains(key->text, ":")) return;
    key->fail(fmt::format("`{}` is read as a key with no value", printable_line(key->text, 60)),
              "Put a space after the colon, or quotes around the key.");
  }

  static void check_depth(std::size_t depth, const Place& place) {
    if (depth > deepest) place.fail(fmt::format("this nests deeper than the limit of {} levels", deepest));
  }

  void count(const Node& node, const Place& place) {
    bytes_ += node.text.size() + node.key.size();
    if (++nodes_ > most_nodes || bytes_ > most_expanded_bytes) {
      place.fail(fmt::format("with its aliases expanded, this is past the limit of {} values or {}", most_nodes,
                             format_size(most_expanded_bytes)));
    }
  }

  void count_copy(const Node& node, const Place& place, std::size_t depth) {
    check_depth(depth, place);
    count(node, place);
    for (const Node& item : node.items) count_copy(item, place, depth + 1);
  }

  void open(Node::Type type, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    check_depth(open_.size() + 1, place_of(mark));
    open_.push_back({{.type = type, .place = place_of(mark)}, anchor, style == YAML::EmitterStyle::Flow});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.node.is_map()) merge_and_check_keys(done.node);
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    count(node, node.place);
    if (anchor != YAML::NullAnchor) {
      count_copy(node, node.place, 0);
      anchors_[anchor] = node;
      node.anchored = true;
    }
    if (open_.empty()) return set_root(std::move(node));
    Open& parent = open_.back();
    if (parent.node.is_map() && !parent.key) {
      if (!node.is_text()) node.fail("a key needs to be text", "Put it in quotes.");
      parent.key = std::move(node);
      return;
    }
    if (parent.key) {
      node.key = parent.key->as_text("NAME: value");
      node.key_place = parent.key->place;
      parent.key.reset();
    }
    parent.node.items.push_back(std::move(node));
  }

  void set_root(Node node) {
    if (node.is_null()) return;
    if (!root_.is_null()) node.fail("a second YAML document starts here", "Keep one document in a file.");
    root_ = std::move(node);
  }

  std::shared_ptr<const Document> document_;
  Node root_{.place = {document_}};
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  bool last_scalar_is_plain_ = false;
  std::size_t documents_ = 0;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

// The scanner queues every open bracket before it reports the first, at some 300 bytes each.
void refuse_bracket_flood(const Place& place) {
  std::size_t depth = 0;
  for (const char letter : place.document->text) {
    if (letter == '[' || letter == '{') ++depth;
    if ((letter == ']' || letter == '}') && depth > 0) --depth;
    if (depth > most_opening_brackets)
      place.fail(fmt::format("this nests deeper than the limit of {} levels", deepest));
  }
}

}  // namespace

Node parse(std::string text, std::string name) {
  const auto document = std::make_shared<const Document>(Document{std::move(name), std::move(text)});
  if (document->text.find('\0') != std::string::npos) {
    Place{document}.fail("this is not a text file: it holds NUL bytes", "Save it as UTF-8.");
  }
  refuse_bracket_flood(Place{document});
  std::istringstream stream(document->text);
  TreeBuilder builder(document);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const Place place{document, error.mark.line, error.mark.column};
    refuse_tab_indent(place, error.mark.pos);
    place.fail("this is not valid YAML: " + error.msg,
               "Check the indentation and brackets, and put quotes around a value that holds `: ` or starts with a "
               "special character.");
  }
  return builder.take_root();
}

}  // namespace reprobox::yaml
