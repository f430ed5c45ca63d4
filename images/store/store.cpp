#include "images/store/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "images/store/blob_batch.hpp"
#include "images/store/damage.hpp"
#include "images/store/leases.hpp"
#include "images/store/ownership.hpp"
#include "images/store/sync.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/new_file.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

bool keep_if_sound(const fs::path& blob, const std::string& hash) {
  if (::access(blob.c_str(), R_OK) == 0 && fs::is_regular_file(blob) && sha256_of_file(blob) == hash) return true;
  if (may_be_own_blob(blob)) ::unlink(blob.c_str());  // fails in a read-only store
  return false;
}

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const char* value = std::getenv(variable); value != nullptr && *value == '/') return fs::path(value) / "reprobox";
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') {
    throw Error(Fault::machine, "HOME is not set, so there is no place for the store",
                "Set REPROBOX_HOME to a folder that you can write.");
  }
  return fs::path(home) / under_home / "reprobox";
}

// CBOR, unlike JSON text, keeps apart strings that are not UTF-8.
std::string key_of(const Json& value) {
  std::string bytes;
  Json::to_cbor(value, bytes);
  return sha256(bytes).substr(0, key_length);
}

fs::path without_links(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path) : real;
}

}  // namespace

Store Store::open_default() {
  if (const char* home = std::getenv("REPROBOX_HOME"); home != nullptr && *home != '\0') return Store(home);
  return {xdg_folder("XDG_DATA_HOME", ".local/share"), xdg_folder("XDG_CACHE_HOME", ".cache")};
}

Store::Store(const fs::path& home) : Store(home, home) {}

Store::Store(const fs::path& data, const fs::path& cache)
    : data_(without_links(data)),
      cache_(cache == data ? data_ : without_links(cache)),
      leases_(std::make_shared<Leases>(data_ / "leases")) {}

fs::path Store::blob_path(const std::string& sha256) const {
  if (!is_sha256(sha256)) throw Error(Fault::input, fmt::format("'{}' is not a SHA-256", sha256.substr(0, 80)));
  return data_ / "blobs" / sha256;
}

fs::path Store::layer_path(const Json& recipe) const { return cache_ / "layers" / key_of(recipe); }

fs::path Store::answer_path(const Json& question) const { return cache_ / "answers" / key_of(question); }

std::string Store::add_text(std::string_view content) {
  BlobBatch batch(*this);
  std::string hash = batch.add_text(content);
  batch.commit();
  return hash;
}

std::string Store::add_file(const fs::path& file) {
  BlobBatch batch(*this);
  std::string hash = batch.add_file(file);
  batch.commit();
  return hash;
}

bool Store::has_blob(const std::string& sha256) const {
  const fs::path path = blob_path(sha256);
  struct stat status {};
  if (!leases_->claim(path) || ::stat(path.c_str(), &status) != 0) return false;
  if (status.st_mtim.tv_sec == blob_time && status.st_size > 0) return true;
  if (!keep_if_sound(path, sha256)) return false;
  if (may_be_own_blob(path)) seal_blob(path);
  return true;
}

fs::path Store::blob(const std::string& sha256) const {
  fs::path path = blob_path(sha256);
  const bool exists = leases_->claim(path);
  if (exists && keep_if_sound(path, sha256)) return path;
  throw Error(
      Fault::machine,
      fmt::format("the store's file {} {}", path.native(), exists ? "was damaged and is dropped" : "is missing"),
      "Run the manifest or bundle again: that fetches or copies the file afresh.");
}

bool Store::has_layer(const Json& recipe) const {
  const fs::path path = layer_path(recipe);
  return leases_->claim(path) && is_whole_layer(*this, path);
}

fs::path Store::layer(const Json& recipe, const std::function<void(const fs::path&)>& make) {
  fs::path path = layer_path(recipe);
  const auto ready = [&] { return leases_->claim(path) && is_whole_layer(*this, path); };
  if (ready()) return path;
  const Fd building = lock(path.filename().native());
  if (ready()) return path;

  const TemporaryFolder space = scratch();
  ::rename(path.c_str(), (space.path() / "damaged").c_str());  // whatever has the name, if anything
  const fs::path draft = space.path() / "layer";
  fs::create_directory(draft);
  fs::permissions(draft, fs::perms(0755));
  make(draft);
  fs::permissions(draft, fs::perms::owner_all, fs::perm_options::add);
  remember_outline(*this, draft, path);
  writable_folder(path.parent_path());
  sync_tree(draft);
  // Another machine that shares the store may have been quicker.
  if (::rename(draft.c_str(), path.c_str()) != 0 && errno != ENOTEMPTY) throw_errno("store a layer");
  sync_folder(path.parent_path());
  return path;
}

bool Store::has_answer(const Json& question) const { return ::access(answer_path(question).c_str(), F_OK) == 0; }

std::optional<Json> Store::recall(const Json& question, std::optional<Seconds> max_age) const {
  const fs::path path = answer_path(question);
  std::error_code missing;
  const auto written = fs::last_write_time(path, missing);
  if (missing || (max_age && fs::file_time_type::clock::now() - written > *max_age)) return std::nullopt;
  try {
    const std::string content = read_file(path);
    const std::size_t end_of_hash = content.find('\n');
    const std::string_view text = std::string_view(content).substr(end_of_hash + 1);
    if (content.substr(0, end_of_hash) != sha256(text)) return std::nullopt;
    return std::make_optional<Json>(parse_json(text, path.native()));
  } catch (const Error&) {
    return std::nullopt;  // gc took it meanwhile, or it is damaged
  }
}

void Store::remember(const Json& question, const Json& answer, Durability durability) {
  leases_->announce();
  writable_folder(cache_ / "answers");
  const std::string text = json_text(answer);
  const fs::path path = answer_path(question);
  ::rmdir(path.c_str());  // damage of any other kind is renamed over
  write_file(path, sha256(text) + '\n' + text, 0600, durability);
}

fs::path Store::client_cache(std::string_view client) {
  leases_->announce();
  fs::path folder = writable_folder(cache_ / "clients") / client;
  // A folder of that name may be the user's.
  while (leases_->claim(folder) ? !is_own_client_cache(folder) : fs::is_symlink(folder)) folder += "-reprobox";
  mark_client_cache(writable_folder(folder));
  return folder;
}

Fd Store::lock(std::string_view name) {
  leases_->announce();
  Fd file = open_file(writable_folder(cache_) / "locks", O_RDWR | O_CREAT);
  const auto offset = static_cast<off_t>(*parse_number(sha256(name).substr(0, 15), 16));
  if (!try_lock_byte(file, F_WRLCK, offset)) {
    progress::status("Waiting for another build of the same files");
    lock_byte(file, F_WRLCK, offset);
    progress::status("");
  }
  return file;
}

TemporaryFolder Store::scratch() { return scratch_in(cache_); }

TemporaryFolder Store::scratch_in(const fs::path& home) {
  leases_->announce();
  const fs::path parent = writable_folder(home / "scratch");
  while (true) {
    // Now and then a random name reads like a person's, and gc would never take that folder.
    TemporaryFolder folder(parent);
    if (is_scratch_name(folder.path().filename())) return folder;
  }
}

fs::path Store::records_folder() const {
  fs::path folder = data_ / "records";
  if (::access(folder.c_str(), F_OK) != 0) writable_folder(folder);
  return folder;
}

}  // namespace reprobox::images
