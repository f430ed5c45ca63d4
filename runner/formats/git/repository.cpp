#include "runner/formats/git/repository.hpp"

#include "images/client/client.hpp"
#include "images/store/blob_batch.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

constexpr std::size_t most_tree_entries = 100'000;
// Contents pass through memory in portions of about this size.
constexpr std::uint64_t bytes_at_once = 32 * mebibyte;

images::Reply call_git(const fs::path& folder, const Strings& arguments, std::string input) {
  images::Call call{.command = {"git", "-c", "core.fsmonitor=false", "-C", folder}, .input = std::move(input)};
  call.command.insert(call.command.end(), arguments.begin(), arguments.end());
  // A partial clone would fetch what it lacks, through whatever program its configuration names.
  call.variables = {{"GIT_NO_LAZY_FETCH", "1"}, {"GIT_ALLOW_PROTOCOL", "none"}, {"GIT_OPTIONAL_LOCKS", "0"}};
  // A hook or `git bisect run` points these at its own repository.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"})
    call.variables[name] = std::nullopt;
  return images::call(call);
}

// A line of `git ls-tree --long`.
struct TreeEntry {
  std::string mode;
  std::string object;
  std::uint64_t size = 0;
  std::string path;
};

std::vector<TreeEntry> tree_entries(const std::string& listing) {
  std::vector<TreeEntry> entries;
  for (const std::string& line : split(listing, std::string(1, '\0'))) {
    const std::size_t tab = line.find('\t');
    const Strings fields = split(line.substr(0, tab));
    const fs::path path = line.substr(tab + 1);
    // Git lists the folders above a subfolder too, and a stranger's tree may hold any name.
    if (path != path.lexically_normal() || !path.has_filename() || path.is_absolute() || *path.begin() == "..")
      continue;
    entries.push_back({fields.at(0), fields.at(2), parse_number(fields.at(3)).value_or(0), path});
  }
  return entries;
}

}  // namespace

Repository::Repository(fs::path folder) : folder_(std::move(folder)) {
  const images::Reply reply = call_git(folder_, {"rev-parse", "--git-common-dir"}, "");
  if (reply.status != 0) {
    throw Error(Fault::input, fmt::format("git cannot read {}: {}", folder_.native(), first_line(reply.err)),
                "Name a folder that is a git checkout.");
  }
  git_folder_ = fs::weakly_canonical(folder_ / first_line(reply.out));
}

std::optional<std::string> Repository::ask(const Strings& arguments, std::string input) const {
  images::Reply reply = call_git(folder_, arguments, std::move(input));
  return reply.status == 0 ? std::optional(std::move(reply.out)) : std::nullopt;
}

std::string Repository::output_of(const Strings& arguments, std::string input) const {
  images::Reply reply = call_git(folder_, arguments, std::move(input));
  if (reply.status == 0) return std::move(reply.out);
  throw Error(Fault::machine,
              fmt::format("git {} failed in {}: {}", arguments[0], folder_.native(), first_line(reply.err)),
              "A shallow or partial clone may lack these commits: run `git fetch --unshallow` or clone it whole.");
}

std::optional<std::string> Repository::commit_of(const std::string& revision) const {
  const std::optional<std::string> hash =
      ask({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return hash ? std::optional(trim(*hash)) : std::nullopt;
}

Strings Repository::parents_of(const std::string& commit) const {
  return split(output_of({"rev-parse", commit + "^@"}));
}

std::string Repository::title_of(const std::string& commit) const {
  const Strings lines = split_lines(output_of({"rev-list", "--max-count=1", "--format=%s", commit, "--"}));
  return lines.size() > 1 ? lines[1] : "";
}

Strings Repository::first_parents(const std::string& base, const std::string& tip) const {
  return split(output_of({"rev-list", "--first-parent", "--reverse", tip, "^" + base, "--"}));
}

// Each content comes after a line "NAME TYPE SIZE", and before a newline.
void Repository::store_blobs(const Strings& objects, images::Store& store) {
  if (objects.empty()) return;
  const std::string contents = output_of({"cat-file", "--batch"}, join(objects, "\n") + "\n");
  images::BlobBatch blobs(store);
  std::size_t at = 0;
  for (const std::string& object : objects) {
    const std::size_t end = contents.find('\n', at);
    const std::optional<std::uint64_t> size = parse_number(split(contents.substr(at, end - at)).back());
    if (!size)
      throw Error(Fault::machine, fmt::format("{} lacks the object {}", folder_.native(), object), "Clone it whole.");
    sha256_of_[object] = blobs.add_text(std::string_view(contents).substr(end + 1, *size));
    at = end + *size + 2;
  }
  blobs.commit();
}

Environment Repository::files_of(const std::string& commit, const std::string& target, images::Store& store) {
  const std::vector<TreeEntry> entries = tree_entries(output_of({"ls-tree", "-r", "-t", "-z", "--long", commit}));
  if (entries.size() > most_tree_entries) {
    throw Error(Fault::input,
                fmt::format("commit {} has more than the limit of {} files and folders", commit, most_tree_entries),
                "Name a subfolder of the repository.");
  }
  const auto is_folder = [](const TreeEntry& entry) { return entry.mode == "040000" || entry.mode == "160000"; };
  Strings wanted;
  std::uint64_t bytes = 0;
  for (const TreeEntry& entry : entries) {
    if (is_folder(entry) || sha256_of_.contains(entry.object)) continue;
    wanted.push_back(entry.object);
    bytes += entry.size;
    if (bytes < bytes_at_once) continue;
    store_blobs(std::exchange(wanted, {}), store);
    bytes = 0;
  }
  store_blobs(wanted, store);

  const Json folder{{"folder", true}, {"mode", "755"}};
  Environment files{{file_id(target), folder}};
  for (const TreeEntry& entry : entries) {
    Json& file = files[file_id(target + "/" + entry.path)] = folder;
    if (entry.mode == "160000")
      progress::warn(fmt::format("the submodule {} is left empty; name it under `files` too", entry.path));
    if (is_folder(entry)) continue;
    const std::string& hash = sha256_of_.at(entry.object);
    file = entry.mode == "120000" ? Json{{"link", read_file(store.blob(hash))}}
                                  : Json{{"sha256", hash}, {"mode", entry.mode == "100755" ? "755" : "644"}};
  }
  return files;
}

}  // namespace reprobox
