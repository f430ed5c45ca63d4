// A record with all that it needs to run elsewhere, as one .tar.gz. Nothing here hides secrets: see
// runner/output/share.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "images/store/store.hpp"
#include "runner/model/record.hpp"

namespace reprobox {

constexpr int bundle_format = 1;

struct Packing {
  bool full = false;                             // with the package files, which the store must hold
  std::map<std::string, std::string> documents;  // more files for people to read, by name
};

struct PackedFile {
  std::string name;
  std::uint64_t size = 0;
};

// The same input gives the same bytes. Returns what went in, in order.
std::vector<PackedFile> write_bundle(const Record& source, const images::Store& store, int fd, const Packing& packing);

// Whether the file is meant as a bundle, even a damaged one.
bool is_bundle(const fs::path& file);

// Adds the files that its record needs to the store, each under the hash that the store computes. The record is only
// what the sender claims. A bad bundle is an input fault, found before anything is written.
Record open_bundle(const fs::path& file, images::Store& store);

}  // namespace reprobox
