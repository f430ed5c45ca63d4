// Where a record's files lie in a bundle, and the manifest that finds them there.
#pragma once

#include <map>
#include <string>

#include "runner/model/record.hpp"

namespace reprobox {

// The list of every other file with its SHA-256, and the one file that a replay reads.
constexpr const char* bundle_index_name = "bundle.json";
constexpr const char* bundle_record_name = "record.json";
// What the record says, for people to read and edit.
constexpr const char* bundle_manifest_name = "manifest.yaml";
constexpr const char* bundle_lock_name = "manifest.lock.json";
// These four are read into memory.
constexpr std::size_t largest_bundle_documents = 256 * mebibyte;

struct BundledBlob {
  std::string sha256;
  bool executable = false;
  bool is_package = false;
};

struct BundleLayout {
  std::map<std::string, BundledBlob> blobs;  // by name
  std::string manifest_yaml;
};

BundleLayout lay_out_bundle(const Record& record, bool full);

}  // namespace reprobox
