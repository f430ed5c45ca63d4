// conda's database: one JSON file for each package in PREFIX/conda-meta.
#include "runner/intake/capture/host_files.hpp"
#include "runner/intake/capture/owners.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::capture {

Owners conda_owners(Paths& paths, const fs::path& prefix, bool everything) {
  Owners owners;
  for (const fs::path& file : entries_in(prefix / "conda-meta")) {
    if (file.extension() != ".json") continue;
    // A damaged record owns nothing, and its files are copied instead.
    const Json record = Json::parse(small_file(file, 256 * mebibyte), nullptr, false);
    if (!record.is_object()) continue;
    Owner owner{"conda", record.value("name", ""), record.value("version", "")};
    owner.spec = fmt::format("{}={}={}", owner.name, owner.version, record.value("build", "*"));
    const Strings files = record.value("files", Strings());
    if (everything && !files.empty()) paths.insert(prefix / files.front());
    for (const std::string& name : files) {
      if (const std::string path = prefix.native() + "/" + name; paths.contains(path)) owners[path] = owner;
    }
  }
  return owners;
}

}  // namespace reprobox::capture
