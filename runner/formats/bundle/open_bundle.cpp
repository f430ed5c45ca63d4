#include <fcntl.h>

#include <algorithm>
#include <set>

#include "images/store/blob_batch.hpp"
#include "runner/formats/bundle/bundle.hpp"
#include "runner/formats/bundle/layout.hpp"
#include "runner/formats/bundle/readable_copies.hpp"
#include "runner/formats/bundle/tarball.hpp"
#include "runner/formats/record/record_json.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

Survey survey_of(TarballReader& tarball) {
  Survey survey;
  std::size_t kept_bytes = 0;
  while (const std::optional<std::string> name = tarball.next()) {
    const fs::path base = fs::path(*name).filename();
    const bool is_kept =
        std::ranges::count(*name, '/') <= 1 && (base == bundle_index_name || base == bundle_record_name ||
                                                base == bundle_manifest_name || base == bundle_lock_name);
    survey.sizes[*name] = tarball.size();
    Sha256 hash;
    tarball.read([&](std::string_view piece) {
      hash.add(piece);
      if (!is_kept) return;
      kept_bytes += piece.size();
      if (kept_bytes > largest_bundle_documents) throw tarball.fault(fmt::format("its {} is too large", base.native()));
      survey.documents[*name] += piece;
    });
    if (!survey.hashes.emplace(*name, hash.finish()).second) {
      throw tarball.fault(fmt::format("it holds `{}` twice", printable_line(*name, 120)));
    }
  }
  return survey;
}

// "reprobox-3f9a/", or nothing if the bundle was packed again from inside that folder.
std::string top_folder_of(const Survey& survey, const TarballReader& tarball) {
  for (const auto& [name, text] : survey.documents) {
    if (fs::path(name).filename() == bundle_index_name) return name.substr(0, name.find('/') + 1);
  }
  throw tarball.fault(fmt::format("it has no {}", bundle_index_name));
}

Json listed_hashes(const std::string& text, const fs::path& file, const TarballReader& tarball) {
  const Json index = parse_json(text, fmt::format("{} in {}", bundle_index_name, file.native()));
  const bool has_format = index.contains("format") && index["format"].is_number_unsigned();
  if (has_format && index["format"] > bundle_format) {
    throw Error(Fault::input,
                fmt::format("{} has the newer format {}; this reprobox reads format {}", file.native(),
                            index["format"].dump(), bundle_format),
                "Upgrade reprobox.");
  }
  if (!has_format || !index.contains("files") || !index["files"].contains(bundle_record_name)) {
    throw tarball.fault(fmt::format("its {} lacks the format or the list of files", bundle_index_name));
  }
  return index["files"];
}

void require_unaltered(std::map<std::string, std::string> found, const Json& listed, const std::string& top,
                       const fs::path& file) {
  const auto refuse = [&](const std::string& name, std::string_view what) {
    throw Error(
        Fault::input,
        fmt::format("{} was altered after it was packed: `{}` {}", file.native(), printable_line(name, 120), what),
        "Get a fresh copy. To change a bundle, unpack it and run or pack its manifest.yaml.");
  };
  found.erase(top + bundle_index_name);
  for (const auto& [name, hash] : listed.items()) {
    const auto entry = found.extract(top + name);
    if (entry.empty()) refuse(name, "is missing");
    if (hash != entry.mapped()) refuse(name, "has another SHA-256");
  }
  if (!found.empty()) refuse(found.begin()->first, "was added");
}

void require_runnable(const Record& record, const Survey& survey, const TarballReader& tarball) {
  if (record.unconfined) throw tarball.fault("its record asks to run outside the sandbox");
  std::set<std::string> held;
  for (const auto& [name, hash] : survey.hashes) held.insert(hash);
  // Otherwise a bundle could name, and so read, a file from the store of whoever replays it.
  for (const std::string& hash : stored_files(record.manifest)) {
    if (!held.contains(hash)) throw tarball.fault(fmt::format("it lacks the file {} that its manifest names", hash));
  }
}

// The largest file is on the disk twice for a moment, as a copy and as the store's.
void require_room(const fs::path& file, const Survey& survey, const std::set<std::string>& names,
                  const images::Store& store) {
  std::uint64_t total = 0;
  std::uint64_t largest = 0;
  for (const std::string& name : names) {
    total += survey.sizes.at(name);
    largest = std::max(largest, survey.sizes.at(name));
  }
  fs::path folder = store.data_folder();
  while (!fs::exists(folder)) folder = folder.parent_path();
  const std::uint64_t available = fs::space(folder).available;
  if (total + largest <= available) return;
  throw Error(Fault::input,
              fmt::format("{} is too large for this disk: unpacking it takes {}, and {} has {} free", file.native(),
                          format_size(total + largest), folder.native(), format_size(available)),
              "Free some space with `reprobox gc`, or set REPROBOX_HOME to a folder on a larger disk.");
}

void import_blobs(const fs::path& file, const Record& record, const Survey& survey, images::Store& store) {
  const Strings hashes = blobs_needed(record);
  std::set<std::string> needed(hashes.begin(), hashes.end());
  std::set<std::string> names;
  for (const auto& [name, hash] : survey.hashes) {
    if (needed.erase(hash) > 0 && !store.has_blob(hash)) names.insert(name);
  }
  if (names.empty()) return;
  require_room(file, survey, names, store);
  const TemporaryFolder scratch = store.scratch();
  const fs::path copy = scratch.path() / "blob";
  images::BlobBatch batch(store);
  TarballReader tarball(file);
  while (const std::optional<std::string> name = tarball.next()) {
    if (!names.contains(*name)) continue;
    const Fd target = open_file(copy, O_WRONLY | O_CREAT | O_EXCL);
    tarball.read([&](std::string_view piece) { write_all(target.get(), piece); });
    batch.add_file(copy);
    fs::remove(copy);
  }
  batch.commit();
}

}  // namespace

bool is_bundle(const fs::path& file) {
  if (std::error_code unreadable; !fs::is_regular_file(file, unreadable)) return false;
  const std::string name = to_lower(file.native());
  if (name.ends_with(".tar.gz") || name.ends_with(".tgz")) return true;
  // Some browsers undo the gzip while they download.
  constexpr std::size_t tar_mark_offset = 257;
  std::string start(512, '\0');
  if (const Fd opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC)); opened)
    read_some(opened.get(), start.data(), start.size());
  return start.starts_with("\x1f\x8b") ||
         (start.substr(tar_mark_offset, 5) == "ustar" && start[tar_mark_offset - 1] == '\0');
}

Record open_bundle(const fs::path& file, images::Store& store) {
  TarballReader tarball(file);
  Survey survey = survey_of(tarball);
  const std::string top = top_folder_of(survey, tarball);
  require_unaltered(survey.hashes, listed_hashes(survey.documents.at(top + bundle_index_name), file, tarball), top,
                    file);
  const std::string origin = fmt::format("{} in {}", bundle_record_name, file.native());
  Record record = read_record(parse_json(survey.documents[top + bundle_record_name], origin), origin);
  require_runnable(record, survey, tarball);
  if (const std::optional<std::string> name = misleading_copy(record, survey, top))
    throw tarball.fault(fmt::format("its {} is not what its {} would run", *name, bundle_record_name));
  import_blobs(file, record, survey, store);
  record.manifest.folder = fs::canonical(fs::absolute(file).parent_path());
  return record;
}

}  // namespace reprobox
