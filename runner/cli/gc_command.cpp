#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"

namespace reprobox::cli {
namespace {

// A record that cannot be read stops this: a newer reprobox may know what it needs.
std::set<std::string> blobs_of_records(const RecordShelf& shelf) {
  std::set<std::string> hashes;
  for (const std::string& id : shelf.ids()) {
    try {
      for (std::string& hash : blobs_needed(shelf.load(id))) hashes.insert(std::move(hash));
    } catch (const Error& error) {
      throw Error(error.fault(), error.what(), "Nothing was removed. Delete that record, or upgrade reprobox.");
    }
  }
  return hashes;
}

int collect_garbage(const Arguments& arguments) {
  const std::optional<Seconds> age = duration_option(arguments, "forget-older-than");
  Workspace workspace = open_workspace(arguments);
  const std::size_t forgotten = age ? workspace.shelf().forget_older_than(*age) : 0;
  const images::Freed freed = workspace.store().collect_garbage([&] { return blobs_of_records(workspace.shelf()); });
  if (arguments.has("json")) {
    print_json(
        {{"freed_bytes", freed.bytes}, {"files", freed.blobs}, {"layers", freed.layers}, {"records", forgotten}});
    return exit_success;
  }
  print(fmt::format("Freed {}: {}, {} and {}. What the remaining records need is kept.\n", format_size(freed.bytes),
                    counted(freed.layers, "layer"), counted(freed.blobs, "file"), counted(forgotten, "record")));
  if (freed.in_use) print("So is what a running reprobox uses.\n");
  return exit_success;
}

}  // namespace

Command gc_command() {
  const Options own{
      {"forget-older-than", "TIME", "first delete the records older than this, such as 30d; a bare number is seconds"}};
  return {.name = "gc",
          .summary = "free the store, keeping what records need",
          .usages = {""},
          .options = combined({own, json_option()}),
          .examples = {"reprobox gc", "reprobox gc --forget-older-than 30d"},
          .run = collect_garbage};
}

}  // namespace reprobox::cli
