#include "runner/formats/record/record_shelf.hpp"

#include <fcntl.h>

#include <algorithm>

#include "sandbox/base/error.hpp"

namespace reprobox {

void RecordShelf::save(const Record& record) {
  Json document = record_json(record);
  document["folder"] = record.manifest.folder.native();
  write_file(store_.records_folder() / (record.id + ".json"), json_text(document) + "\n", 0600);
  fs::remove(journal_of(record.id));
}

void RecordShelf::append(const std::string& id, const LoggedTrial& trial) {
  write_all(open_file(journal_of(id), O_WRONLY | O_CREAT | O_APPEND).get(), json_text(trial) + "\n");
}

Strings RecordShelf::ids() const {
  std::vector<std::pair<fs::file_time_type, std::string>> dated;
  std::error_code none_yet;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, none_yet)) {
    if (entry.path().extension() == ".json") dated.emplace_back(entry.last_write_time(), entry.path().stem());
  }
  std::ranges::sort(dated, std::greater());
  Strings ids;
  for (auto& [time, id] : dated) ids.push_back(std::move(id));
  return ids;
}

std::optional<std::string> RecordShelf::find(const std::string& prefix) const {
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

Record RecordShelf::load(const std::string& id, Part part) const {
  const std::string origin = file_of(id);
  Json document = parse_json(read_file(origin), origin);
  if (part == Part::without_lock && document.is_object()) document.erase("lock");
  Record record = read_record(document, origin);
  record.manifest.folder = document.value("folder", "");
  if (record.bisect && record.bisect->stopped && fs::exists(journal_of(id))) {
    for (const std::string& line : split_lines(read_file(journal_of(id)))) {
      if (!Json::accept(line)) break;  // a kill or a full disk cut it off
      record.bisect->log.push_back(Json::parse(line));
      ++record.bisect->trials;
    }
  }
  return record;
}

std::size_t RecordShelf::forget_older_than(Seconds age) {
  std::size_t forgotten = 0;
  for (const std::string& id : ids()) {
    if (fs::file_time_type::clock::now() - fs::last_write_time(file_of(id)) <= age) continue;
    fs::remove(journal_of(id));
    if (fs::remove(file_of(id))) ++forgotten;
  }
  return forgotten;
}

}  // namespace reprobox
