#include "sandbox/launch/folder_copy.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/copies.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/placements.hpp"
#include "sandbox/launch/scratch.hpp"

namespace reprobox::sandbox {
namespace {

constexpr TreeSize largest_copy{200'000, 4 * gibibyte};

bool is_in_a_name(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || byte >= 0x80 || std::string_view("._-+~@").find(c) != std::string_view::npos;
}

// Whether a path can start after `before`: at a word's start, after "file://", or after an option such as -I.
bool can_start_a_path(std::string_view before) {
  if (before.empty() || before.ends_with("://")) return true;
  if (before.size() >= 2 && before[before.size() - 2] == '-' &&
      std::isalpha(static_cast<unsigned char>(before.back())) != 0) {
    return before.size() == 2 || std::string_view(" =,").find(before[before.size() - 3]) != std::string_view::npos;
  }
  return !is_in_a_name(before.back()) && std::string_view("/})").find(before.back()) == std::string_view::npos;
}

Json without_text(const Json& value, const std::string& text) {
  if (value.is_string()) return replace_all(value.get_ref<const std::string&>(), text, "");
  Json result = value.is_array() ? Json::array() : value.is_object() ? Json::object() : value;
  if (!value.is_structured()) return result;
  for (const auto& item : value.items()) {
    if (value.is_array()) result.push_back(without_text(item.value(), text));
    if (value.is_object()) result[replace_all(item.key(), text, "")] = without_text(item.value(), text);
  }
  return result;
}

}  // namespace

// Not in the store, whose long path would leave a socket in TMPDIR too few of its 108 bytes.
FolderCopy::FolderCopy(const Spec& spec)
    : folder_(shared_scratch()), prefix_(fs::canonical(folder_.path())), spec_(spec) {
  std::map<fs::path, Mount> sources;  // outer targets first
  for (const Mount& mount : spec.mounts) {
    sources[targets_[mount.target] = fs::weakly_canonical(mount.target)] = mount;
  }
  const fs::path folder = fs::weakly_canonical(spec.folder);
  const auto is_copied = [&](const fs::path& path) {
    return std::any_of(sources.begin(), sources.end(), [&](const auto& it) { return is_beneath(path, it.first); });
  };
  if (!is_copied(folder)) sources[folder] = {.host = folder};
  targets_[folder] = targets_[spec.folder] = folder;
  for (const std::string& variable : spec.variables) {
    std::error_code absent;
    if (variable.starts_with("PWD=/") && fs::equivalent(variable.substr(4), folder, absent)) {
      targets_[variable.substr(4)] = folder;
    }
  }

  for (const auto& [target, mount] : sources) {
    make_room_for(target);
    if (mount.writable) make_link(prefix_ / target.relative_path(), mount.host);
    if (!mount.writable && fs::exists(mount.host)) copy(mount.host, target);
  }
  for (const Placement& placement : spec.placements) {
    const fs::path given = placement.target;
    const fs::path target = fs::weakly_canonical(given.parent_path()) / given.filename();
    if (!is_copied(target)) {
      throw Unsupported(
          fmt::format("cannot change {} for one run: it lies outside the command's folder", placement.target),
          "That needs user namespaces. `reprobox doctor` says how to allow them.");
    }
    place(prefix_, {placement.kind, target, placement.source, placement.mode});
  }
  spec_.folder = prefix_ / folder.relative_path();
  if (!fs::exists(spec_.folder)) make_folders(resolve_in(prefix_, folder));

  for (Strings* texts : {&spec_.variables, &spec_.command}) {
    for (std::string& text : *texts) text = moved(text);
  }
  give_temporary_folder();
}

// A TMPDIR that cannot be written stays, since it may be what the command fails on.
void FolderCopy::give_temporary_folder() {
  const std::string key = "TMPDIR=";
  const auto is_tmpdir = [&](const std::string& variable) { return variable.starts_with(key); };
  const auto given = std::find_if(spec_.variables.begin(), spec_.variables.end(), is_tmpdir);
  if (given != spec_.variables.end() && *given != key) {
    const fs::path folder = fs::path(spec_.folder) / given->substr(key.size());
    if (is_beneath(folder, prefix_) || ::access(folder.c_str(), W_OK) < 0) return;
  }
  const fs::path temporary = prefix_ / "reprobox-tmp";
  make_folder(temporary, 0700);
  std::erase_if(spec_.variables, is_tmpdir);
  spec_.variables.push_back(key + temporary.native());
}

// Makes real folders above `target`, and frees its name.
void FolderCopy::make_room_for(const fs::path& target) const {
  fs::path real;
  for (const fs::path& name : target.parent_path()) {
    real /= name;
    const fs::path here = real.has_relative_path() ? prefix_ / real.relative_path() : prefix_;
    if (fs::is_directory(fs::symlink_status(here)) && !fs::is_empty(here)) continue;
    if (fs::is_symlink(here)) fs::remove(here);
    fs::create_directory(here);
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(real, unreadable)) {
      make_link(here / entry.path().filename(), entry.path());
    }
  }
  if (target.has_relative_path()) remove_tree(prefix_ / target.relative_path());
}

void FolderCopy::copy(const fs::path& source, const fs::path& target) const {
  const auto is_a_copy = [&](const fs::path& path) {
    return path != source && path.filename().native().starts_with("reprobox-") &&
           path.parent_path() == prefix_.parent_path();
  };
  const CopyRules rules{is_a_copy, [&](const fs::path& link) { return fs::path(moved(link)); }};
  if (!target.has_relative_path() || !room_left_by(source, largest_copy, rules)) {
    throw Unsupported(fmt::format("namespaces are refused here, and {} is too large to copy for each run: the limits "
                                  "are {} and {} files",
                                  source.native(), format_size(largest_copy.bytes), largest_copy.entries),
                      "Start from a smaller folder, or pass --in-place to let the command change your real files.");
  }
  copy_tree(source, prefix_ / target.relative_path(), rules);
}

std::string FolderCopy::moved(const std::string& text) const {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    // Backwards, so that the longest name that fits is found first.
    const auto target = std::find_if(targets_.rbegin(), targets_.rend(), [&](const auto& it) {
      const std::string& name = it.first;
      return rest.starts_with(name) && (rest.size() == name.size() || !is_in_a_name(rest[name.size()])) &&
             can_start_a_path(std::string_view(text).substr(0, at));
    });
    if (target == targets_.rend()) {
      result += text[at++];
    } else {
      result += prefix_.native() + target->second;
      at += target->first.size();
    }
  }
  return result;
}

Outcome FolderCopy::with_real_paths(const Outcome& outcome) const { return without_text(outcome, prefix_); }

}  // namespace reprobox::sandbox
