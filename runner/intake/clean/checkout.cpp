#include "runner/intake/clean/checkout.hpp"

#include "runner/trial/executor/own_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::clean {

Strings Checkout::lines_of(const Strings& arguments) const {
  const std::optional<std::string> output = repository_.ask(arguments);
  if (!output) {
    throw Error(Fault::input, fmt::format("`git {}` failed in {}", arguments[0], top_.native()),
                "See what `git status` says there.");
  }
  return split(*output, std::string(1, '\0'));
}

std::optional<Checkout> Checkout::around(const fs::path& folder) {
  const fs::path top = checkout_top(folder);
  if (!fs::exists(top / ".git")) return std::nullopt;
  Checkout checkout(top);
  if (!checkout.repository_.commit_of("HEAD")) return std::nullopt;
  for (const std::string& line : checkout.lines_of({"ls-tree", "-r", "-z", "HEAD"})) {
    checkout.modes_[top / line.substr(line.find('\t') + 1)] = line.substr(0, line.find(' '));
  }
  if (checkout.modes_.empty() || !checkout.is_in_clone(folder)) return std::nullopt;
  // Unlike `git diff` this never writes the index. It takes a file with a new time for changed.
  Strings names = checkout.lines_of({"diff-index", "--name-only", "-z", "--ignore-submodules", "HEAD", "--"});
  // These are files that git was told not to look at.
  for (const std::string& line : checkout.lines_of({"ls-files", "-v", "-z"})) {
    if (!line.starts_with('H')) names.push_back(line.substr(2));
  }
  for (const std::string& name : names) {
    if (checkout.modes_.contains(top / name)) checkout.doubtful_.insert(top / name);
  }
  return checkout;
}

bool Checkout::is_in_clone(const fs::path& path) const {
  if (is_beneath(path, top_ / ".git")) return true;
  const auto next = modes_.lower_bound(path);
  if (next != modes_.end() && is_beneath(next->first, path)) return true;
  return next != modes_.begin() && std::prev(next)->second == "160000" && is_beneath(path, std::prev(next)->first);
}

std::optional<Json> Checkout::original_of(const fs::path& path, images::Store& store) const {
  const std::string& mode = modes_.at(path);
  if (mode == "160000") return std::nullopt;
  const std::string relative = path.lexically_relative(top_);
  // A filter may download, and write into .git.
  const std::string filter = lines_of({"check-attr", "-z", "filter", "--", relative}).back();
  if (filter != "unspecified" && filter != "unset") return std::nullopt;
  // What remains of --filters makes the line ends that a checkout would write.
  const std::string name = "HEAD:" + relative;
  const std::optional<std::string> content = repository_.ask({"cat-file", "--filters", name});
  if (!content) {
    throw Error(Fault::input, fmt::format("git cannot read {} in {}", printable_line(name), top_.native()),
                "A partial clone needs that commit's files first.");
  }
  const fs::file_status status = fs::symlink_status(path);
  if (mode == "120000") {
    if (fs::is_symlink(status) && fs::read_symlink(path).native() == *content) return std::nullopt;
    return Json{{"link", *content}};
  }
  const bool is_program = mode == "100755";
  if (fs::is_regular_file(status) && fs::file_size(path) == content->size() && read_file(path) == *content &&
      is_program == ((status.permissions() & fs::perms::owner_exec) != fs::perms::none)) {
    return std::nullopt;
  }
  return Json{{"sha256", store.add_text(*content)}, {"mode", is_program ? "755" : "644"}};
}

}  // namespace reprobox::clean
