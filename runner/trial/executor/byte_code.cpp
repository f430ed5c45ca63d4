#include "runner/trial/executor/byte_code.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <fstream>

#include "images/client/client.hpp"
#include "images/pins/host_system.hpp"
#include "sandbox/base/parallel.hpp"

namespace reprobox {
namespace {

constexpr std::size_t most_noted_lines = 200'000;
constexpr std::size_t modules_worth_a_process = 20;

constexpr std::string_view note_taker =
    R"python("""Tells reprobox which modules are worth compiling for the next trial."""
import atexit, sys

@atexit.register
def note(open=open, prefix=sys.prefix + "/"):
    try:
        paths = [object.__getattribute__(module, "__dict__").get("__cached__")
                 for module in list(sys.modules.values()) if isinstance(module, type(sys))]
        with open(prefix[:-1] + "-notes/imported", "a") as notes:
            notes.write("".join(path[len(prefix):] + "\n" for path in paths if str(path).startswith(prefix)))
    except Exception:
        pass
)python";

// Compiling runs none of a module's code. Templates and modules for other Pythons fail, as they do under pip.
constexpr std::string_view module_compiler = R"python(
import gc, json, py_compile, sys, warnings
gc.disable()
warnings.simplefilter("ignore")
for source, target, name in json.load(sys.stdin):
    try:
        py_compile.compile(source, target, name, doraise=True)
    except py_compile.PyCompileError:
        pass
)python";

void compile_modules(const fs::path& python, const std::vector<Strings>& jobs) {
  if (jobs.empty()) return;
  const std::size_t shares = threads_up_to(1 + jobs.size() / modules_worth_a_process);
  for_each_index(shares, shares, [&](std::size_t share) {
    Json own = Json::array();
    for (std::size_t index = share; index < jobs.size(); index += shares) own.push_back(jobs[index]);
    images::call({.command = {python, "-I", "-S", "-B", "-c", std::string(module_compiler)}, .input = json_text(own)});
  });
}

// Finds the layer that shows a file. Few layers have any one folder, and only those are asked for its files.
class Holders {
 public:
  explicit Holders(const Strings& layers) : by_folder_{{"/", Strings(layers.rbegin(), layers.rend())}} {}

  std::optional<std::string> highest(const fs::path& file) {
    for (const std::string& layer : of_folder(file.parent_path())) {
      if (type_of(layer + file.native()) == fs::file_type::regular) return layer;
    }
    return std::nullopt;
  }

 private:
  static fs::file_type type_of(const fs::path& path) {
    std::error_code absent;
    return fs::symlink_status(path, absent).type();
  }

  const Strings& of_folder(const fs::path& folder) {
    if (const auto known = by_folder_.find(folder); known != by_folder_.end()) return known->second;
    Strings layers = of_folder(folder.parent_path());
    std::erase_if(layers,
                  [&](const auto& layer) { return type_of(layer + folder.native()) != fs::file_type::directory; });
    return by_folder_[folder] = std::move(layers);
  }

  std::map<std::string, Strings> by_folder_;  // highest first
};

}  // namespace

void ByteCode::add_note_taker(const fs::path& site) {
  write_file(site / "_reprobox_notes.py", note_taker, 0644, Durability::cache);
  write_file(site / "_reprobox_notes.pth", "import _reprobox_notes\n", 0644, Durability::cache);
}

const fs::path& ByteCode::notes_folder() {
  if (!notes_) notes_.emplace(store_.scratch());
  return notes_->path();
}

sandbox::Mount ByteCode::mount_for_notes() {
  const std::scoped_lock lock(mutex_);
  return {fs::canonical(notes_folder()), std::string(images::venv_prefix) + "-notes", true};
}

void ByteCode::note(const std::string& compiled) {
  static const RE2 form(R"((lib/(?:\w[\w.-]*/)+)__pycache__/(\w+)\.[a-z]+-?\d+\.pyc)");
  if (std::string folder, name; RE2::FullMatch(compiled, form, &folder, &name))
    modules_[folder + name + ".py"] = compiled;
}

// What an earlier command imported serves this one's first trial.
void ByteCode::note_compiled_earlier(const fs::path& kept) {
  if (!listed_.insert(kept).second) return;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kept, absent))
    note(entry.path().native().substr(kept.native().size() + 1));
}

void ByteCode::read_notes() {
  // Moved out of the trials' reach first, since one may have made it a link or a pipe.
  const TemporaryFolder taken = store_.scratch();
  const fs::path file = taken.path() / "imported";
  std::error_code absent;
  fs::rename(notes_folder() / "imported", file, absent);
  if (!fs::is_regular_file(fs::symlink_status(file))) return;
  std::ifstream notes(file);
  std::array<char, 1024> line{};
  for (std::size_t count = 0; count < most_noted_lines && notes.getline(line.data(), line.size()); ++count)
    note(line.data());
}

Strings ByteCode::add_to(Venv& venv) {
  const std::scoped_lock lock(mutex_);
  read_notes();
  const fs::path cache = fs::canonical(store_.client_cache("byte-code"));
  for (const fs::path layer : venv.layers) note_compiled_earlier(cache / layer.filename());
  std::vector<Strings> jobs;
  std::map<fs::path, fs::path> links;
  std::error_code absent;
  Holders holders(venv.layers);
  for (const auto& [source, compiled] : modules_) {
    if (!venv.done.insert(source).second || (!venv.more.empty() && fs::exists(venv.more / source, absent))) continue;
    const std::string path = fmt::format("{}/{}", images::venv_prefix, source);
    const std::optional<std::string> holder = holders.highest(path);
    if (!holder) continue;
    const fs::path folder = cache / fs::path(*holder).filename();
    const fs::path kept = folder / compiled;
    // A power cut may have left it empty.
    if (fs::file_size(kept, absent) == 0 || absent) jobs.push_back({*holder + path, kept, path});
    if (!venv.may_stack.contains(*holder)) {
      links[venv.top / compiled] = kept;
    } else if (venv.to_stack.insert(folder).second) {
      fs::create_directories(folder);
    }
  }
  compile_modules(fs::read_symlink(venv.layers.at(0) + std::string(images::venv_prefix) + "/bin/python"), jobs);
  for (const auto& [link, kept] : links) {
    fs::create_directories(link.parent_path(), absent);
    fs::create_hard_link(kept, link, absent);
  }
  return {venv.to_stack.begin(), venv.to_stack.end()};
}

}  // namespace reprobox
