#include "readers.hpp"

#include "images/build/lock_file.hpp"
#include "runner/formats/bundle/bundle.hpp"
#include "runner/formats/manifest/reader.hpp"
#include "runner/formats/manifest/writer.hpp"
#include "runner/formats/record/record_json.hpp"
#include "runner/formats/yaml/parse.hpp"
#include "runner/intake/import/account.hpp"
#include "runner/intake/import/draft_manifest.hpp"
#include "runner/intake/import/recipe.hpp"
#include "runner/intake/locks/lock_file.hpp"
#include "runner/output/report/report.hpp"
#include "runner/output/share/share.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::fuzz {
namespace {

// Offline and with no grant, so no input can make it fetch or run anything.
struct Desk {
  TemporaryFolder folder;
  images::Store store{folder.path() / "store"};
  sandbox::Launcher launcher;
  images::Builder builder{{.store = store, .launcher = launcher, .offline = true}};

  fs::path file(const std::string& name, std::string_view bytes) const {
    fs::path path = folder.path() / "files" / name;
    write_file(path, bytes);
    return path;
  }
};

// What we write must be read back, so here even a refusal is a bug.
template <typename Read>
auto read_back(const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("reprobox refuses what it wrote: {}", error.what()));
  }
}

void show_to_others(Desk& desk, const Record& record) {
  read_back([&] { return read_record(parse_json(json_text(record_json(record)), "the record"), "the record"); });
  Redactor redactor;
  const report::Contents contents = report::contents_of(for_sharing(record, desk.store, redactor), desk.store, {});
  const std::string text = sections_text(contents.answer) + sections_text(closing_sections(record));
  if (contains(text, "\x1b")) throw std::logic_error("a record can steer the terminal");
  if (report::markdown(contents).size() > report::longest_markdown) throw std::logic_error("the report is too long");
  if (contains(to_lower(report::html(contents)), "<script")) throw std::logic_error("a record can script the page");
}

void feed_manifest(Desk& desk, std::string_view bytes) {
  const Json written = manifest_json(read_manifest(desk.file("manifest.yaml", bytes), desk.builder, Purpose::look));
  const Json again = read_back([&] { return manifest_json(read_resolved_manifest(written, "the record")); });
  if (again != written) throw std::logic_error(json_text(written) + " was read back as " + json_text(again));
}

void feed_pasted(Desk& desk, std::string_view bytes) {
  Redactor redactor;
  const fs::path folder = desk.folder.path() / "report";
  const std::vector<pasted::Text> texts{{folder / "report.md", plain_text(bytes)}};
  std::vector<pasted::Entry> entries = pasted::read_texts(texts);
  pasted::learn_secrets(entries, redactor);
  pasted::Draft draft = pasted::make_draft(entries);
  pasted::add_recipe(draft, texts, entries, {{}, folder / "manifest.yaml"}, redactor);
  pasted::what_was_read(entries, redactor);
  pasted::what_was_left_out(entries, redactor);
  if (std::ranges::none_of(entries, pasted::is_usable)) throw Error(Fault::input, "nothing describes an environment");
  const std::string text = pasted::manifest_text(draft, redactor);
  read_back([&] { return yaml::parse(text, "the imported manifest"); });
}

void feed_tool_lock(Desk& /*desk*/, std::string_view bytes) {
  const std::optional<locks::LockFile> lock = locks::read_lock_file("old", plain_text(bytes));
  if (!lock) throw Error(Fault::input, "this is no lock file");
  for (const locks::Package& package : lock->pip) {
    if (contains(package.requirement(), "\n")) throw std::logic_error("a package can add a line of its own");
  }
}

void feed_lock(Desk& desk, std::string_view bytes) {
  const images::Request request{.os = "debian:bookworm", .arch = "amd64", .specs = {{"apt", {"jq"}}}};
  const images::Lock lock = images::read_lock_file(desk.file("lock.json", bytes), request, request);
  if (!std::ranges::all_of(images::package_files(lock.own), is_sha256)) throw std::logic_error("a hash is unchecked");
}

void feed_record(Desk& desk, std::string_view bytes) {
  show_to_others(desk, read_record(parse_json(plain_text(bytes), "record.json"), "record.json"));
}

void feed_bundle(Desk& desk, std::string_view bytes) {
  show_to_others(desk, open_bundle(desk.file("bundle.tar.gz", bytes), desk.store));
}

}  // namespace

bool feed(const std::string& reader, std::string_view bytes) {
  static const std::map<std::string, void (*)(Desk&, std::string_view)> readers{
      {"manifest", feed_manifest},   {"pasted", feed_pasted}, {"lock", feed_lock},
      {"tool_lock", feed_tool_lock}, {"record", feed_record}, {"bundle", feed_bundle}};
  static Desk desk;
  try {
    readers.at(reader)(desk, bytes);
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::input) throw;
    return false;
  }
}

}  // namespace reprobox::fuzz
