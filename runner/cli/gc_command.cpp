#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "sandbox/base/interrupt.hpp"

#include <cctype>

namespace reprobox::cli {
namespace {

// A record that cannot be read stops this: a newer reprobox may know what it needs.
std::set<std::string> blobs_of_records(const RecordStore& records) {
  std::set<std::string> hashes;
  for (const std::string& id : records.ids()) {
    interrupt::stop_if_asked();
    try {
      for (std::string& hash : records.hashes_in(id)) hashes.insert(std::move(hash));
    } catch (const Error& error) {
      throw Error(error.fault(), error.what(), "Nothing was removed. Delete that record, or upgrade reprobox.");
    }
  }
  return hashes;
}

int collect_garbage(const Arguments& arguments) {
  const std::optional<Seconds> age = duration_option(arguments, "forget-older-than");
  if (const std::string text = trim(arguments.value("forget-older-than").value_or(""));
      age && std::isalpha(static_cast<unsigned char>(text.back())) == 0) {
    throw Error(Fault::input, fmt::format("--forget-older-than {} has no unit, and this deletes records", text),
                fmt::format("Write {0}d for days, {0}h for hours, {0}m for minutes or {0}s for seconds.", text));
  }
  Resources resources = open_resources(arguments);
  const std::size_t forgotten = age ? resources.records().forget_older_than(*age) : 0;
  const images::Freed freed = resources.store().collect_garbage([&] { return blobs_of_records(resources.records()); });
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
  const Options own{{"forget-older-than", "TIME", "first delete the records older than this, such as 30d"}};
  return {.name = "gc",
          .summary = "free the store, keeping what records need",
          .usages = {""},
          .options = combined({own, json_option()}),
          .examples = {"reprobox gc", "reprobox gc --forget-older-than 30d"},
          .run = collect_garbage};
}

}  // namespace reprobox::cli
