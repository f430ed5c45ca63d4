// Byte code for the packages of a project's trials. A trial's writes vanish, so it would compile all that it imports
// each time, and to compile whole packages takes longer than a search. So trials note what they import, and those
// modules are compiled, in whichever release, before the next one. The notes are mere hints: no trial writes byte code
// that another reads.
//
// Each layer's byte code is kept in a folder of its own. Python takes a compiled file for its source's if the two agree
// in size and time, and many wheels give all their files one time. So that folder is stacked whole only where nothing
// can hide the layer's sources. Otherwise each module gets a link to the byte code of the layer that shows it.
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

  // A virtual environment, and the byte code that it has so far.
  struct Venv {
    fs::path top;  // the highest folder, which takes the links
    Strings layers;
    fs::path more;                    // unless empty, a folder whose files hide the layers'
    std::set<std::string> may_stack;  // the layers whose byte code needs no links
    std::set<std::string> to_stack;   // their folders of byte code
    std::set<std::string> done;       // modules
  };

  // Gives it the byte code of the modules noted so far, and returns the folders to stack beneath it.
  Strings add_to(Venv& venv);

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
