// This user's records on disk. They hold secrets as they were, so only their owner can read them.
#pragma once

#include <optional>
#include <string>

#include "images/store/store.hpp"
#include "runner/formats/record/record.hpp"
#include "sandbox/base/fd.hpp"

namespace reprobox {

class RecordShelf {
 public:
  // Touches no disk until something is saved.
  explicit RecordShelf(const images::Store& store) : store_(store), folder_(store.data_folder() / "records") {}

  // Writes it whole. Trials that were appended are dropped, as it now holds them.
  void save(const Record& record);
  // Adds a trial to the saved record's search, so that a kill loses none.
  void append(const std::string& id, const LoggedTrial& trial);

  // Newest first.
  Strings ids() const;
  // The id that starts with `prefix`. Several are an input fault.
  std::optional<std::string> find(const std::string& prefix) const;
  enum class Part { whole, without_lock };
  Record load(const std::string& id, Part part = Part::whole) const;

  // Returns how many it deleted.
  std::size_t forget_older_than(Seconds age);

 private:
  fs::path file_of(const std::string& id) const { return folder_ / (id + ".json"); }
  fs::path journal_of(const std::string& id) const { return folder_ / (id + ".trials"); }

  const images::Store& store_;
  fs::path folder_;
};

}  // namespace reprobox
