#include "runner/formats/manifest/files_reader.hpp"

#include <set>

#include "images/store/blob_batch.hpp"
#include "runner/formats/git/repository.hpp"
#include "runner/model/source_tree.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox {
namespace {

constexpr std::size_t most_files = 50'000;
constexpr std::string_view file_example = "files: {a.c: a.c, /etc/x.conf: {text: \"a=1\"}, /lib/b.so: {link: c.so}}";

std::string mode_text(unsigned mode) { return fmt::format("{:03o}", mode); }

std::optional<std::string> read_mode(const yaml::Node& entry) {
  const yaml::Node* node = entry.find("mode");
  if (node == nullptr) return std::nullopt;
  const std::optional<std::uint64_t> mode = parse_number(replace_all(node->as_text("mode: \"644\""), "0o", ""), 8);
  if (!mode || *mode > 07777) node->fail(fmt::format("`{}` is not a mode", node->text), "Write it in octal, as 644.");
  return mode_text(*mode);
}

// Only the executable bit is taken, so that the umask of whoever checked the file out is no difference.
Json entry_for(const fs::path& path, images::BlobBatch& blobs) {
  const fs::file_status status = fs::symlink_status(path);
  if (fs::is_symlink(status)) return {{"link", fs::read_symlink(path).native()}};
  if (fs::is_directory(status)) return {{"folder", true}, {"mode", "755"}};
  if (!fs::is_regular_file(status)) {
    throw Error(Fault::input, fmt::format("{} is a device, pipe or socket, which cannot be copied", path.native()));
  }
  const bool executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
  return {{"sha256", blobs.add_file(path)}, {"mode", executable ? "755" : "644"}};
}

// Sockets and pipes, such as git's own in .git, are left out: they mean nothing without the process behind them.
std::vector<fs::path> paths_beneath(const fs::path& folder, const std::string& name) {
  std::vector<fs::path> paths;
  std::size_t files = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::file_status status = entry.symlink_status();
    if (fs::is_socket(status) || fs::is_fifo(status)) continue;
    paths.push_back(entry.path());
    if (!fs::is_directory(status)) ++files;
    if (files > most_files || paths.size() - files > most_files) {
      throw Error(Fault::input,
                  fmt::format("`{}` holds more than the limit of {} {}", name, most_files,
                              files > most_files ? "files" : "folders"),
                  "Name the files that the script needs, or use `mounts`.");
    }
  }
  return paths;
}

Environment copy_from_host(const std::string& target, const std::string& name, const Neighbours& neighbours) {
  if (neighbours.leaves_unread(name)) return {{file_id(target), {{"from", name}}}};
  const fs::path source = neighbours.locate(name);
  const progress::Step step("Reading " + name);
  std::vector<fs::path> paths;
  if (fs::is_directory(source)) paths = paths_beneath(source, name);
  paths.push_back(source);
  const std::string shown = fs::proximate(source);
  images::BlobBatch blobs(neighbours.builder.context().store);
  Environment copied;
  for (const fs::path& path : paths) {
    const std::string beneath = path.native().substr(source.native().size());
    const DeltaId id = file_id(target + beneath);
    const Json& entry = copied[id] = entry_for(path, blobs);
    if (entry.contains("sha256")) neighbours.file_names[{id, entry.at("sha256")}] = shown + beneath;
  }
  blobs.commit();
  return copied;
}

Environment read_host_file(const std::string& target, const yaml::Node& node, const Neighbours* neighbours) {
  const std::string& name = node.as_text(file_example);
  if (neighbours == nullptr) node.fail(fmt::format("the content of {} is not included", target));
  return at_node(node, [&] { return copy_from_host(target, name, *neighbours); });
}

Environment read_commit(const std::string& target, const yaml::Node& entry, const Neighbours* neighbours) {
  constexpr std::string_view example = "app: {git: ., rev: v1.2}";
  entry.allow_keys({"git", "rev"}, "a folder from git");
  const yaml::Node& folder = *entry.find("git");
  const std::string& name = folder.as_text(example);
  if (neighbours == nullptr) entry.fail(fmt::format("the content of {} is not included", target));
  if (neighbours->leaves_unread(name)) return {{file_id(target), {{"from", name}}}};
  Repository repository = at_node(folder, [&] {
    Repository found(neighbours->locate(name));
    neighbours->locate(found.git_folder());  // the history may lie outside the manifest's folder
    return found;
  });
  const yaml::Node* revision = entry.find("rev");
  const std::string wanted = revision != nullptr ? revision->as_text(example) : "HEAD";
  const std::optional<std::string> commit = repository.commit_of(wanted);
  if (!commit) {
    (revision != nullptr ? *revision : entry)
        .fail(fmt::format("`{}` has no commit `{}`", name, printable_line(wanted, 60)),
              "Name a tag, a branch or a commit's hash. A shallow clone needs `git fetch --unshallow` first.");
  }
  Environment files =
      at_node(entry, [&] { return repository.files_of(*commit, target, neighbours->builder.context().store); });
  files[DeltaId(DeltaKind::git, target)] = SourceTree{name, *commit};
  return files;
}

// What is laid into a source tree is no part of it, and stays as it is while commits are tried.
void except_from_trees(const std::string& target, Environment& environment) {
  for (auto entry = environment.lower_bound(DeltaId(DeltaKind::git));
       entry != environment.end() && entry->first.kind() == DeltaKind::git; ++entry) {
    SourceTree tree = entry->second;
    if (target == entry->first.name() || !is_in_tree(file_id(target), entry->first, tree)) continue;
    tree.except.push_back(target);
    entry->second = tree;
  }
}

void erase_beneath(DeltaKind kind, const std::string& folder, Environment& environment) {
  environment.erase(environment.lower_bound(DeltaId(kind, folder + "/")),
                    environment.lower_bound(DeltaId(kind, folder + static_cast<char>('/' + 1))));
}

Environment read_file_map(const std::string& target, const yaml::Node& entry, const Neighbours* neighbours) {
  if (entry.find("git") != nullptr) return read_commit(target, entry, neighbours);
  // Only a record of `bisect --good clean` has these.
  if (const yaml::Node* local = entry.find("local"); local != nullptr && neighbours == nullptr) {
    return {
        {file_id(target), {{"local", local->as_text("local: present")}, {"mode", read_mode(entry).value_or("644")}}}};
  }
  entry.allow_keys({"text", "link", "from", "folder", "sha256", "mode", "git"}, "a file");
  const std::optional<std::string> mode = read_mode(entry);
  if (entry.items.size() != (mode ? 2U : 1U)) {
    entry.fail("a file needs exactly one of `text`, `link`, `from` and `folder`", std::string(file_example));
  }
  const DeltaId id = file_id(target);
  if (const yaml::Node* from = entry.find("from")) {
    Environment copied = read_host_file(target, *from, neighbours);
    if (mode) copied[id]["mode"] = *mode;
    return copied;
  }
  if (const yaml::Node* link = entry.find("link")) {
    if (mode || link->as_text("link: libx.so").empty()) entry.fail("a link needs a target, and has no mode");
    return {{id, {{"link", link->text}}}};
  }
  if (const yaml::Node* folder = entry.find("folder")) {
    if (!folder->as_flag()) folder->fail("`folder` can only be true", "For an absent path, write null.");
    return {{id, {{"folder", true}, {"mode", mode.value_or("755")}}}};
  }
  if (const yaml::Node* hash = entry.find("sha256")) {
    if (!is_sha256(hash->as_text("sha256: HASH"))) hash->fail("this is not a SHA-256 hash");
    return {{id, {{"sha256", hash->text}, {"mode", mode.value_or("644")}}}};
  }
  const yaml::Node& text = *entry.find("text");
  return {{id, {{"text", text.is_text() ? text.text : text.as_text("text: \"\"")}, {"mode", mode.value_or("644")}}}};
}

Environment read_file_entry(const std::string& target, const yaml::Node& entry, const Neighbours* neighbours) {
  if (says_default(entry)) return {};
  if (entry.is_null()) return {{file_id(target), nullptr}};
  return entry.is_map() ? read_file_map(target, entry, neighbours) : read_host_file(target, entry, neighbours);
}

}  // namespace

std::string read_target(const yaml::Node& entry) {
  std::string target = (fs::path(work_folder) / entry.key).lexically_normal();
  while (target.ends_with('/')) target.pop_back();
  if (target.empty() || entry.key.empty()) entry.key_place.fail("a target needs a name, and cannot be the root itself");
  return target;
}

void read_commits(const yaml::Node& commits, Environment& environment) {
  constexpr std::string_view example = "commits: {/work/app: {repository: ., commit: HASH}}";
  for (const yaml::Node& entry : commits.as_map(example)) {
    const DeltaId id(DeltaKind::git, read_target(entry));
    environment.erase(id);
    if (entry.is_null() || says_default(entry)) continue;
    entry.as_map(example);
    entry.allow_keys({"repository", "commit", "edited", "except"}, "a commit");
    const yaml::Node* repository = entry.find("repository");
    const yaml::Node* commit = entry.find("commit");
    if (repository == nullptr || commit == nullptr ||
        commit->as_text(example).find_first_not_of("0123456789abcdef") != std::string::npos) {
      entry.fail("this needs a `repository` and the hash of a `commit`",
                 "To take files from git, write: files: {app: {git: ., rev: v1.2}}");
    }
    const yaml::Node* edited = entry.find("edited");
    const yaml::Node* except = entry.find("except");
    environment[id] = SourceTree{repository->as_text(example), commit->text, edited != nullptr && edited->as_flag(),
                                 except != nullptr ? except->as_texts("except: [/work/app/a]") : Strings()};
  }
}

void read_files(const yaml::Node& files, const Neighbours* neighbours, Environment& environment) {
  if (files.is_null() || says_default(files)) {
    std::erase_if(environment, [](const auto& entry) {
      return entry.first.kind() == DeltaKind::file || entry.first.kind() == DeltaKind::git;
    });
    return;
  }
  std::map<std::string, yaml::Node> by_target;  // a folder sorts before what is laid into it
  for (yaml::Node entry : files.is_list() ? files.items : files.as_map(file_example)) {
    if (files.is_list()) {
      entry.key = entry.as_text(file_example);
      entry.key_place = entry.place;
    }
    const std::string target = read_target(entry);
    if (!by_target.emplace(target, entry).second) {
      entry.key_place.fail(fmt::format("duplicate target {}", target), "Keep one of the two.");
    }
  }
  for (const auto& [target, entry] : by_target) {
    const DeltaId id = file_id(target);
    Environment entries = read_file_entry(target, entry, neighbours);
    // An entry replaces a whole folder, unless it only restates that there is one.
    if (!entry.is_map() || entry.find("folder") == nullptr) {
      erase_beneath(DeltaKind::file, target, environment);
      erase_beneath(DeltaKind::git, target, environment);
      environment.erase(DeltaId(DeltaKind::git, target));
    }
    if (neighbours != nullptr) except_from_trees(target, environment);
    environment.erase(id);
    environment.merge(entries);
  }
}

}  // namespace reprobox
