#include "runner/formats/manifest/files_reader.hpp"

#include <set>

#include "images/store/blob_batch.hpp"
#include "sandbox/base/sha256.hpp"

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

Environment read_file_map(const std::string& target, const yaml::Node& entry, const Neighbours* neighbours) {
  entry.allow_keys({"text", "link", "from", "folder", "sha256", "mode"}, "a file");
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

void read_files(const yaml::Node& files, const Neighbours* neighbours, Environment& environment) {
  if (files.is_null() || says_default(files)) {
    std::erase_if(environment, [](const auto& entry) { return entry.first.kind() == DeltaKind::file; });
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
      environment.erase(environment.lower_bound(file_id(target + "/")),
                        environment.lower_bound(file_id(target + static_cast<char>('/' + 1))));
    }
    environment.erase(id);
    environment.merge(entries);
  }
}

}  // namespace reprobox
