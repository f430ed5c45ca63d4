#include "runner/intake/source/source.hpp"

#include <fcntl.h>

#include "images/build/lock_file.hpp"
#include "runner/formats/bundle/bundle.hpp"
#include "runner/formats/record/record_json.hpp"
#include "runner/trial/executor/machine.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

constexpr std::size_t largest_record = 64 * mebibyte;

std::string first_bytes(const fs::path& file) {
  std::string bytes(64, '\0');
  const Fd opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  bytes.resize(opened && fs::is_regular_file(file) ? read_some(opened.get(), bytes.data(), bytes.size()) : 0);
  return bytes;
}

// A manifest may be written as JSON too.
std::optional<Json> record_in(const fs::path& file) {
  if (!trim(plain_text(first_bytes(file))).starts_with('{')) return std::nullopt;
  const std::string text = read_text_file(file, largest_record);
  const bool says_format = contains(text, "\"format\"");
  if (file.extension() != ".json" && (!says_format || !Json::accept(text))) return std::nullopt;
  Json document = parse_json(text, file.native());
  return document.contains("format") ? std::optional(std::move(document)) : std::nullopt;
}

Source source_of(Record record, bool is_ours) { return {record.manifest, record.lock, std::move(record), is_ours}; }

Source open_record_file(const RecordStore& records, const fs::path& file, const Json& document) {
  Record record = read_record(document, file);
  // A copy of one of our own records is read from the store, so nothing that the file claims is believed.
  if (records.find(record.id) == record.id) {
    Record ours = records.load(record.id);
    if (record_json(ours) == record_json(record)) return source_of(std::move(ours), true);
  }
  record.manifest.folder = fs::canonical(fs::absolute(file).parent_path());
  return source_of(std::move(record), false);
}

std::optional<std::string> record_named(const RecordStore& records, const std::string& name) {
  if (name != name_of_newest_record) return records.find(name);
  const Strings ids = records.ids();
  if (ids.empty())
    throw Error(Fault::input, "there is no record yet for `last` to name",
                "`reprobox run` and `reprobox bisect` write one.");
  return ids.front();
}

}  // namespace

Source open_source(Resources& resources, const std::string& name, Purpose purpose) {
  Source source = open_ignoring_lock_file(resources, name, purpose);
  if (const fs::path lock = lock_file_of(source_file(name)); !source.record && fs::exists(lock)) {
    source.lock = images::read_lock_file(lock, source.manifest.own.request, good_side(source.manifest).request);
  }
  if (source.record && purpose == Purpose::run) {
    resources.builder().learn_sources(source.manifest.own.request);
    resources.builder().learn_sources(good_side(source.manifest).request);
  }
  return source;
}

Source open_ignoring_lock_file(Resources& resources, const std::string& name, Purpose purpose) {
  const fs::path file = source_file(name);
  if (std::error_code unreadable; !fs::exists(file, unreadable) && !unreadable) {
    if (const std::optional<std::string> id = record_named(resources.records(), name))
      return source_of(resources.records().load(*id), true);
    throw Error(Fault::input, fmt::format("there is no file or record `{}`", file.native()),
                "`reprobox log` lists the records, whose ids take four or more digits. `reprobox init` writes a first "
                "manifest.");
  }
  if (is_bundle(file)) return source_of(open_bundle(file, resources.store()), false);
  if (const std::optional<Json> document = record_in(file))
    return open_record_file(resources.records(), file, *document);
  return {read_manifest(file, resources.builder(), purpose)};
}

Source paired(images::Builder& builder, Source& good, Source& bad) {
  Source both{bad.manifest};
  both.manifest.baseline = good.manifest.own;
  both.manifest.file_names.merge(good.manifest.file_names);
  both.manifest.in_vm = uses_machine(good.manifest) || uses_machine(bad.manifest);
  keep_one_kernel(both.manifest);
  if (!good.lock && !bad.lock && good.manifest.own.request == bad.manifest.own.request) return both;
  good.manifest.in_vm = bad.manifest.in_vm = both.manifest.in_vm;
  pin_own_side(builder, good.manifest, good.lock);
  pin_own_side(builder, bad.manifest, bad.lock);
  both.lock = {.own = bad.lock->own, .kernels = bad.lock->kernels};
  both.lock->kernels.merge(good.lock->kernels);
  if (good.lock->own != bad.lock->own || good.manifest.own.request != bad.manifest.own.request)
    both.lock->baseline = good.lock->own;
  return both;
}

fs::path source_file(const std::string& name) {
  std::error_code unreadable;
  return fs::is_directory(name, unreadable) ? fs::path(name) / "manifest.yaml" : fs::path(name);
}

fs::path lock_file_of(const fs::path& manifest_file) { return fs::path(manifest_file).replace_extension(".lock.json"); }

}  // namespace reprobox
