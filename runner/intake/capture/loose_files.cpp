#include "runner/intake/capture/loose_files.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "runner/intake/capture/host_files.hpp"
#include "runner/secrets/file_redaction.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

constexpr std::size_t most_loose_files = 20'000;

// Debug information always names the folder of the build, and no program goes there because of it.
std::string_view without_debug_information(std::string_view content) {
  Elf64_Ehdr header{};
  if (!content.starts_with(ELFMAG) || content.size() < sizeof header || content[EI_CLASS] != ELFCLASS64) return content;
  std::memcpy(&header, content.data(), sizeof header);
  std::uint64_t end = 0;
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    const std::uint64_t at = header.e_phoff + index * sizeof segment;
    if (at > content.size() - sizeof segment) return content;
    std::memcpy(&segment, content.data() + at, sizeof segment);
    end = std::max(end, segment.p_offset + segment.p_filesz);
  }
  return content.substr(0, end);
}

class FileCopier {
 public:
  FileCopier(const Inventory& inventory, const Relocation& move, const SizePolicy& sizes, Redactor& redactor,
             Draft& draft)
      : inventory_(inventory), move_(move), sizes_(sizes), redactor_(redactor), draft_(draft) {}

  bool is_private(const std::string& path) const { return has_private_name(path) && !redactor_.keeps_file(path); }

  void withhold(const std::string& path) {
    if (is_folder(path)) return;
    private_.push_back(path);
    // The command may have printed some of it.
    const std::string content = small_file(path);
    learn_file(redactor_, FileContent::in_memory(path, content), {.is_named_private = true});
  }

  void consider(const std::string& path) {
    if (is_private(path)) {
      withhold(path);
    } else if (is_link(path)) {
      take_link(path);
    } else if (is_folder(path)) {
      folders_.insert(move_(path));
    } else if (!is_regular(path) || ::access(path.c_str(), R_OK) != 0) {
      unreadable_.push_back(path);
    } else if (inventory_.unread.contains(path) && !path.ends_with(".py")) {
      take_name(path);
    } else if (const std::uint64_t size = fs::file_size(path); size <= sizes_.large) {
      small_.emplace(size, path);
    } else if (sizes_.takes(path, size)) {
      take_content(path);
    } else {
      large_.push_back(fmt::format("{} ({})", path, format_size(size)));
    }
  }

  void finish() {
    take_small_files();
    take_folders();
    if (!private_.empty()) draft_.withheld.push_back("private, so not taken: " + listed_briefly(private_, 21));
    if (!large_.empty()) {
      draft_.not_carried.push_back(
          fmt::format("too large to take unasked: {}; see --max-file-size", listed_briefly(large_, 7)));
    }
    if (!unreadable_.empty())
      draft_.not_carried.push_back("sockets, pipes and unreadable files: " + listed_briefly(unreadable_, 7));
  }

 private:
  Json& entry(const std::string& target) { return draft_.document["files"][target]; }

  void take_link(const fs::path& path) {
    const fs::path written = fs::read_symlink(path);
    const fs::path target = move_((path.parent_path() / written).lexically_normal().native());
    const fs::path link = move_(path.native());
    if (target == link || is_private(target)) return;
    const bool still_fits = (link.parent_path() / written).lexically_normal() == target;
    entry(link) = {{"link", still_fits ? written : target}};
  }

  void take_name(const std::string& path) {
    entry(move_(path)) = {{"text", ""}};
    if (::access(path.c_str(), X_OK) == 0) entry(move_(path))["mode"] = "755";
  }

  void take_content(const std::string& path) {
    Copy copy{read_file(path), ::access(path.c_str(), X_OK) == 0};
    if (learn_file(redactor_, FileContent::in_memory(path, copy.content)) == FileKind::confidential) {
      private_.push_back(path);
      return;
    }
    if (is_text(copy.content)) {
      copy.content = move_(copy.content);
    } else {
      keep_reachable(without_debug_information(copy.content));
    }
    draft_.copies[move_(path)] = std::move(copy);
  }

  void keep_reachable(std::string_view content) {
    for (const auto& [from, to] : move_.moves()) {
      if (from == to || !contains(content, from)) continue;
      // Where it is an inner folder that is named, the outer one's link would lead past it.
      if (std::ranges::none_of(named_folders_,
                               [&, &outer = from](const auto& named) { return is_within(named.first, outer); })) {
        named_folders_[from] = to;
      }
    }
  }

  void take_small_files() {
    std::uint64_t total = 0;
    for (const auto& [size, path] : small_) total += size;
    const std::uint64_t allowed = sizes_.large > UINT64_MAX / 10 ? UINT64_MAX : 10 * sizes_.large;
    const bool takes_all = total <= allowed || sizes_.takes(counted(small_.size(), "file"), total);
    total = 0;
    for (const auto& [size, path] : small_) {
      total += size;
      if ((takes_all || total <= allowed) && draft_.copies.size() < most_loose_files) {
        take_content(path);
      } else {
        large_.push_back(path);
      }
    }
  }

  bool holds_an_entry(const std::string& folder) const {
    const auto holds = [&](const auto& entries) {
      const auto next = entries.lower_bound(folder + "/");
      return next != entries.end() && is_within(next->first, folder);
    };
    return holds(draft_.copies) ||
           (draft_.document.contains("files") && holds(draft_.document.at("files").get_ref<const Json::object_t&>()));
  }

  void take_folders() {
    for (const auto& [from, to] : named_folders_) {
      if (holds_an_entry(from) || is_within(to, from)) continue;
      entry(from) = {{"link", to}};
      draft_.comments[(Json::json_pointer("/files") / from / "link").to_string()] = "a binary file names this folder";
    }
    // Inner ones first, since they imply the outer.
    // NOLINTNEXTLINE(modernize-loop-convert): it would need a ranges view
    for (auto folder = folders_.rbegin(); folder != folders_.rend(); ++folder) {
      const bool is_there = *folder == "/" || *folder == "/work" || *folder == "/root" || *folder == "/tmp" ||
                            is_within_any(*folder, {"/usr", "/etc", "/opt/conda"}) || named_folders_.contains(*folder);
      const bool was_only_passed = std::ranges::any_of(
          move_.moves(), [&](const auto& one) { return is_within(one.first, *folder) && one.first != one.second; });
      if (!is_there && !was_only_passed && !holds_an_entry(*folder)) entry(*folder) = {{"folder", true}};
    }
  }

  const Inventory& inventory_;
  const Relocation& move_;
  const SizePolicy& sizes_;
  Redactor& redactor_;
  Draft& draft_;
  std::multimap<std::uint64_t, std::string> small_;
  std::map<std::string, std::string> named_folders_;
  Paths folders_;
  Strings private_;
  Strings large_;
  Strings unreadable_;
};

}  // namespace

void take_loose_files(const Observation& seen, const Inventory& inventory, const Relocation& move,
                      const SizePolicy& sizes, Redactor& redactor, Draft& draft) {
  FileCopier copier(inventory, move, sizes, redactor, draft);
  // A key may be a link to a place with an innocent name.
  Paths behind_private_names;
  Strings overwritten;
  for (const std::string& path : seen.activity.used) {
    if (copier.is_private(path)) behind_private_names.insert(real_path(path));
    if (seen.activity.written.contains(path) && !seen.activity.unread.contains(path) && !is_folder(path) &&
        !is_within(path, "/dev") && !contains(path, "/__pycache__")) {
      overwritten.push_back(path);
    }
  }
  Paths named_by_secrets;
  for (const auto& [name, value] : seen.invocation.variables) {
    if (names_private_file(name) && !redactor.keeps(name))
      named_by_secrets.insert(real_path(seen.invocation.folder / value));
  }
  for (const std::string& path : inventory.loose) {
    if (named_by_secrets.contains(path) && is_regular(path) && !redactor.keeps_file(path)) {
      copier.withhold(path);
    } else if (copier.is_private(path) || !behind_private_names.contains(path)) {
      copier.consider(path);
    }
  }
  copier.finish();
  for (const std::string& path : inventory.removed) draft.document["files"][path] = nullptr;
  if (!overwritten.empty())
    draft.not_carried.push_back("what these held before the command changed them: " + listed_briefly(overwritten, 7));
  Strings foreign;
  std::ranges::copy_if(inventory.foreign, std::back_inserter(foreign), is_regular);
  if (!foreign.empty()) {
    draft.not_carried.push_back("files of another system's packages, or of a second conda environment: " +
                                listed_briefly(foreign, 7));
  }
}

}  // namespace reprobox::capture
