#include "runner/formats/record/record_store.hpp"

#include <fcntl.h>

#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "runner/formats/record/raw_bytes.hpp"
#include "runner/formats/record/record_json.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {

namespace {

// The folder may hold the user's own files too.
bool is_record_file(const fs::directory_entry& entry) {
  const std::string id = entry.path().stem();
  return entry.path().extension() == ".json" && id.size() == 12 &&
         id.find_first_not_of("0123456789abcdef") == std::string::npos;
}

void add_hashes(const Json& value, Strings& hashes) {
  if (value.is_structured()) {
    for (const Json& item : value) add_hashes(item, hashes);
  } else if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (is_sha256(text)) hashes.push_back(text);
    if (const auto file = images::stored_file_in(text)) hashes.push_back(file->sha256);
  }
}

void drop_long_parts(Json& document) {
  document.erase("lock");
  for (const char* side : {"/manifest", "/manifest/baseline"}) {
    const Json::json_pointer place(side);
    if (document.contains(place) && document[place].is_object()) document[place].erase("files");
  }
  for (const char* list : {"/bisect/deltas", "/bisect/log"}) {
    if (const Json::json_pointer place(list); document.contains(place)) document[place] = Json::array();
  }
}

}  // namespace

void RecordStore::save(const Record& record) {
  Json document = record_json(record);
  document["folder"] = escape_raw_bytes(record.manifest.folder.native());
  write_file(store_.records_folder() / (record.id + ".json"), json_text(document) + "\n", 0600);
  fs::remove(journal_of(record.id));
}

void RecordStore::append(const std::string& id, const LoggedTrial& trial) {
  write_all(open_file(journal_of(id), O_WRONLY | O_CREAT | O_APPEND).get(), json_text(escape_raw_bytes(trial)) + "\n");
}

Strings RecordStore::ids() const {
  std::vector<std::pair<fs::file_time_type, std::string>> dated;
  std::error_code none_yet;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, none_yet)) {
    if (is_record_file(entry)) dated.emplace_back(entry.last_write_time(), entry.path().stem());
  }
  std::ranges::sort(dated, std::greater());
  Strings ids;
  for (auto& [time, id] : dated) ids.push_back(std::move(id));
  return ids;
}

std::optional<std::string> RecordStore::find(const std::string& prefix) const {
  if (prefix.size() < 4 || prefix.size() > 64 || prefix.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return std::nullopt;
  }
  if (fs::exists(file_of(prefix))) return prefix;
  Strings matches = ids();
  std::erase_if(matches, [&](const std::string& id) { return !id.starts_with(prefix); });
  if (matches.size() > 1) {
    throw Error(Fault::input, fmt::format("{} could be {}", prefix, listed(matches, "or")), "Give more of the id.");
  }
  return matches.empty() ? std::nullopt : std::optional(matches[0]);
}

Record RecordStore::load(const std::string& id, Part part) const {
  const std::string origin = file_of(id);
  Json document = parse_json(read_file(origin), origin);
  if (part == Part::for_listing && document.is_object()) drop_long_parts(document);
  Record record = read_record(document, origin);
  record.manifest.folder = restore_raw_bytes(document.value("folder", "")).get<std::string>();
  if (record.bisect && record.bisect->stopped && fs::exists(journal_of(id))) {
    for (const std::string& line : split_lines(read_file(journal_of(id)))) {
      if (!Json::accept(line)) break;  // a kill or a full disk cut it off
      record.bisect->log.push_back(restore_raw_bytes(Json::parse(line)));
      ++record.bisect->trials;
    }
  }
  return record;
}

Strings RecordStore::hashes_in(const std::string& id) const {
  const std::string origin = file_of(id);
  const Json document = parse_json(read_file(origin), origin);
  if (!document.contains("manifest")) return {};  // the user's own file
  check_record_format(document, origin);
  Strings hashes;
  add_hashes(document, hashes);
  return hashes;
}

bool RecordStore::is_record(const std::string& id) const {
  const Json document = Json::parse(read_file(file_of(id)), nullptr, false);
  return document.contains("manifest") && document.contains("record") && document["record"] == id;
}

std::size_t RecordStore::forget_older_than(Seconds age) {
  std::size_t forgotten = 0;
  for (const std::string& id : ids()) {
    if (fs::file_time_type::clock::now() - fs::last_write_time(file_of(id)) <= age || !is_record(id)) continue;
    fs::remove(journal_of(id));
    if (fs::remove(file_of(id))) ++forgotten;
  }
  return forgotten;
}

}  // namespace reprobox
