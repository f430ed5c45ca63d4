// Byte code for the packages of a project's trials. A trial's writes vanish, so it would compile all that it imports
// each time, and to compile whole packages takes longer than a search. So trials note what they import, and those
// modules are compiled, in whichever release, before the next one. The notes are mere hints: no trial writes byte code
// that another reads.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "images/store/store.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

// Any thread may use it.
class ByteCode {
 public:
  explicit ByteCode(images::Store& store) : store_(store) {}

  // Makes the Python whose site folder this is take notes, in a trial that has mount_for_notes().
  static void add_note_taker(const fs::path& site);
  sandbox::Mount mount_for_notes();

  // Adds the byte code of the modules noted so far to `top`, the top folder of the virtual environment that these
  // layers make up. The files of `more`, unless it is empty, hide the layers'. `done` holds the modules that it has
  // already.
  void add_to(const fs::path& top, const Strings& layers, const fs::path& more, std::set<std::string>& done);

 private:
  const fs::path& notes_folder();
  void note(const std::string& compiled);
  void read_notes();
  void note_compiled_earlier(const fs::path& kept);

  images::Store& store_;
  std::mutex mutex_;
  std::optional<TemporaryFolder> notes_;
  std::set<fs::path> listed_;                   // the layers' folders of byte code whose modules are noted
  std::map<std::string, std::string> modules_;  // each source's path in the environment, and that of its byte code
};

}  // namespace reprobox
