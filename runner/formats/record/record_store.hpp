// This user's records on disk. They hold secrets as they were, so only their owner can read them.
#pragma once

#include <optional>
#include <string>

#include "images/store/store.hpp"
#include "runner/model/record.hpp"
#include "sandbox/base/fd.hpp"

namespace reprobox {

class RecordStore {
 public:
  // Touches no disk until something is saved.
  explicit RecordStore(const images::Store& store) : store_(store), folder_(store.data_folder() / "records") {}

  // Writes it whole. Trials that were appended are dropped, as it now holds them.
  void save(const Record& record);
  // Adds a trial to the saved record's search, so that a kill loses none.
  void append(const std::string& id, const LoggedTrial& trial);

  // Newest first.
  Strings ids() const;
  // The id that starts with `prefix`. Several are an input fault.
  std::optional<std::string> find(const std::string& prefix) const;
  // What a listing needs is far quicker to read: all but the lock, the files, the differences and the trials.
  enum class Part { whole, for_listing };
  Record load(const std::string& id, Part part = Part::whole) const;
  // Every hash that the record mentions, and so each blob that it needs.
  Strings hashes_in(const std::string& id) const;

  // Returns how many it deleted.
  std::size_t forget_older_than(Seconds age);

 private:
  bool is_record(const std::string& id) const;
  fs::path file_of(const std::string& id) const { return folder_ / (id + ".json"); }
  fs::path journal_of(const std::string& id) const { return folder_ / (id + ".trials"); }

  const images::Store& store_;
  fs::path folder_;
};

}  // namespace reprobox
