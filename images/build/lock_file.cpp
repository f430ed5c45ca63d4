#include "images/build/lock_file.hpp"

#include <algorithm>

#include "images/build/edited_sources.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

constexpr int lock_format = 1;
constexpr std::size_t largest_lock = 32 * mebibyte;
constexpr const char* rewrite = "Write it again with `reprobox lock`, or delete it.";

// A hash for each part, since a spec may hold a private host or a password.
Json fingerprint_of(const Request& request) {
  const auto hash = [](const Json& part) { return sha256(json_text(part)).substr(0, 16); };
  Json parts = {{"os", hash(request.os)}, {"arch", hash(request.arch)}};
  if (!request.as_of.empty()) parts["as_of"] = hash(request.as_of);
  for (auto [manager, specs] : request.specs) {
    if (manager == "apt") std::ranges::sort(specs);  // the others hold channels and options, whose order matters
    if (!specs.empty()) parts[manager] = hash(specs);
  }
  return parts;
}

// The first release left an environment file's channels out of the request if they were only these two.
Request without_plain_channels(Request request) {
  Strings specs = request.specs["conda"];
  for (const char* option : {"--channel conda-forge", "--channel nodefaults"}) std::erase(specs, option);
  if (std::ranges::none_of(specs, [](const std::string& spec) { return spec.starts_with("--channel "); }))
    request.specs["conda"] = specs;
  return request;
}

void add_changes(const Json& locked, const Request& request, const Pins& pins, const std::string& prefix,
                 Strings& changes) {
  Json wanted = fingerprint_of(request);
  const Json earlier = fingerprint_of(without_plain_channels(request));
  const auto conda_in = [](const Json& parts) { return parts.contains("conda") ? parts["conda"] : Json(); };
  if (conda_in(locked) == conda_in(earlier)) wanted = earlier;
  Json all = wanted;
  if (locked.is_object()) all.update(locked);
  for (const auto& [part, hash] : all.items()) {
    const bool pins_differ = (part == "os" && pins.os != request.os) ||
                             (part == "arch" && !request.arch.empty() && pins.arch != request.arch);
    if (pins_differ || !locked.contains(part) || !wanted.contains(part) || hash != wanted[part]) {
      changes.push_back(fmt::format("{}`{}`", prefix, printable_line(part, 20)));
    }
  }
}

struct LockFile {
  std::string name;
  Lock lock;
  Json own_request;  // fingerprints
  Json baseline_request;
};

LockFile parse_lock_file(const fs::path& file) {
  Json document = parse_json(read_text_file(file, largest_lock), file.native());
  if (!document.contains("format") || !document["format"].is_number_unsigned() || document["format"] == 0) {
    throw Error(Fault::input, fmt::format("{} is not a reprobox lock: it has no format number", file.native()),
                rewrite);
  }
  if (document["format"] > lock_format) {
    throw Error(Fault::input,
                fmt::format("{} has format {}, which is newer than this reprobox reads", file.native(),
                            json_text(document["format"])),
                "Upgrade reprobox.");
  }
  LockFile read{.name = file};
  try {
    document.get_to(read.lock);
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{}: {}", file.native(), error.what()), error.remedy());
  }
  Json requests = document["requests"].is_object() ? document["requests"] : Json::object();
  read.own_request = requests["own"];
  read.baseline_request = requests["baseline"];
  return read;
}

void expect_current(const LockFile& file, const Request& own, const Request& baseline) {
  const Lock& lock = file.lock;
  Strings changes;
  add_changes(file.own_request, own, lock.own, "", changes);
  if (changes.empty())
    add_changes(file.baseline_request, baseline, lock.baseline.value_or(lock.own), "the baseline's ", changes);
  if (!changes.empty()) {
    throw Error(Fault::input, fmt::format("{} is stale: {} changed since it was written", file.name, listed(changes)),
                rewrite);
  }
}

// The request with its folders as they were when it was locked, or as it is if something else has changed.
Request as_locked(const Request& request, const Json& fingerprint, const Pins& pins) {
  const auto is_locked = [&](const Request& earlier) { return fingerprint_of(earlier) == fingerprint; };
  return with_earlier_sources(request, pins, is_locked).value_or(request);
}

}  // namespace

std::string lock_file_text(const Lock& lock, const Request& own, const Request& baseline) {
  Json document = lock;
  document["format"] = lock_format;
  document["requests"] = {{"own", fingerprint_of(own)}, {"baseline", fingerprint_of(baseline)}};
  return json_text(document, 1) + '\n';
}

Lock read_lock_file(const fs::path& file, const Request& own, const Request& baseline) {
  const LockFile read = parse_lock_file(file);
  expect_current(read, own, baseline);
  return read.lock;
}

Lock read_lock_file(Builder& builder, const fs::path& file, const Request& own, const Request& baseline) {
  const LockFile read = parse_lock_file(file);
  const Pins good_pins = read.lock.baseline.value_or(read.lock.own);
  const Request locked_own = as_locked(own, read.own_request, read.lock.own);
  const Request locked_baseline = as_locked(baseline, read.baseline_request, good_pins);
  expect_current(read, locked_own, locked_baseline);
  Lock lock = read.lock;
  if (locked_own != own) lock.own = with_edited_sources(builder, own, lock.own, file);
  if (own != baseline && (locked_own != own || locked_baseline != baseline)) {
    lock.baseline = locked_baseline == baseline ? good_pins : with_edited_sources(builder, baseline, good_pins, file);
  }
  return lock;
}

}  // namespace reprobox::images
