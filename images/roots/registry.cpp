#include "images/roots/registry.hpp"

#include <algorithm>

#include "images/client/client.hpp"
#include "images/roots/registry_access.hpp"
#include "images/store/free_space.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

constexpr auto registry_patience = std::chrono::minutes(3);

// As with Docker, a registry on this machine may speak plain HTTP.
bool is_on_loopback(const ImageReference& reference) {
  const std::string host = split(reference.registry(), ":").at(0);
  return host == "localhost" || host == "127.0.0.1";
}

// skopeo takes a tag or a digest, not both.
std::string source_for(const ImageReference& reference) {
  return "docker://" +
         ImageReference{reference.repository, reference.sha256.empty() ? reference.tag : "", reference.sha256}.text();
}

void begin_contact(const ImageReference& reference, std::string_view action, const Grants& grants) {
  require_grant_for_registry(reference, grants);
  progress::note(fmt::format("{} the image {}: contacting {}, with your login there if you have one", action,
                             reference.text(), reference.registry()));
}

std::uint64_t bytes_in(const fs::path& folder) {
  std::uint64_t bytes = 0;
  std::error_code gone;  // skopeo renames files meanwhile
  for (const fs::directory_entry& file : fs::directory_iterator(folder, gone)) {
    const std::uint64_t size = file.file_size(gone);
    if (!gone) bytes += size;
  }
  return bytes;
}

Error skopeo_failure(const Reply& reply, const ImageReference& reference) {
  const bool gone = contains(reply.err, "manifest unknown") || contains(reply.err, "name unknown");
  return {gone ? Fault::environment : Fault::machine,
          fmt::format("skopeo cannot get {}:\n{}", reference.text(), trim(last_lines(reply.err, 5))),
          gone ? "Check the name and tag. If a pinned image is gone, write the lock again with `reprobox lock`."
               : "Check the name, the network and the proxy. A private image needs `skopeo login`."};
}

std::string raw_manifest(const ImageReference& reference) {
  Strings command{"skopeo", "inspect", "--raw", "--retry-times=2"};
  if (is_on_loopback(reference)) command.emplace_back("--tls-verify=false");
  command.push_back(source_for(reference));
  const Reply reply = call({.command = command, .timeout = registry_patience});
  if (reply.status != 0) throw skopeo_failure(reply, reference);
  if (!reference.sha256.empty() && sha256(reply.out) != reference.sha256) {
    throw Error(Fault::machine, fmt::format("the registry answered {} with another manifest", reference.text()));
  }
  return reply.out;
}

const Package& pinned_manifest(const Packages& pinned) {
  const auto found = std::ranges::find(pinned, "manifest", &Package::name);
  if (found == pinned.end())
    throw Error(Fault::input, "the lock pins no image", "Write it again with `reprobox lock`.");
  return *found;
}

}  // namespace

std::string ImageReference::text() const {
  return repository + (tag.empty() ? "" : ':' + tag) + (sha256.empty() ? "" : "@sha256:" + sha256);
}

std::string ImageReference::registry() const {
  const std::string first = repository.substr(0, repository.find('/'));
  const bool is_host = first != repository && (first == "localhost" || first.find_first_of(".:") != std::string::npos);
  return is_host ? first : "docker.io";
}

ImageReference read_reference(const std::string& text) {
  const std::size_t at = text.find("@sha256:");
  const std::string name = text.substr(0, at);
  const std::size_t colon = name.find(':', name.rfind('/') + 1);
  ImageReference reference{.repository = to_lower(name.substr(0, colon)),
                           .tag = colon == std::string::npos ? "" : name.substr(colon + 1),
                           .sha256 = at == std::string::npos ? "" : text.substr(at + 8)};
  const auto is_alphanumeric = [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; };
  const bool plain = std::ranges::all_of(name, [&](char letter) {
    return is_alphanumeric(letter) || contains("._-:/", {&letter, 1});
  });
  if (name.empty() || name.size() > 400 || !is_alphanumeric(name[0]) || !plain ||
      (at != std::string::npos && !is_sha256(reference.sha256))) {
    // What stands before an @ may be a password.
    const std::string shown = contains(name, "@") ? "..." + text.substr(name.rfind('@')) : text;
    throw Error(Fault::input, fmt::format("'{}' is not the name of an image", printable_line(shown, 120)),
                "Write docker://[HOST/]NAME[:TAG][@sha256:DIGEST]. Logins belong in `skopeo login`.");
  }
  return reference;
}

Packages pin_image(const ImageReference& reference, const std::string& arch, Context& context) {
  if (context.offline) throw missing_offline({{.name = reference.text()}});
  begin_contact(reference, "Looking up", context.grants);
  std::string text = raw_manifest(reference);
  Json manifest = parse_json(text, "the image's manifest");
  while (manifest.contains("manifests")) {
    text = raw_manifest({.repository = reference.repository, .sha256 = hash_in(choose_manifest(manifest, arch))});
    manifest = parse_json(text, "the image's manifest");
  }
  Packages pinned;
  for (const Json& blob : blobs_of(manifest)) {
    const std::string hash = hash_in(blob);
    pinned.push_back(
        {.name = pinned.empty() ? "config" : fmt::format("layer-{:03}", pinned.size()),
         .sha256 = hash,
         .size = blob.contains("size") && blob["size"].is_number_unsigned() ? blob["size"].get<std::uint64_t>() : 0});
  }
  const std::string digest = context.store.add_text(text);
  pinned.push_back({.name = "manifest", .version = "sha256:" + digest, .sha256 = digest, .size = text.size()});
  return pinned;
}

void fetch_image(const ImageReference& reference, const Packages& pinned, Context& context) {
  const ImageReference exact{.repository = reference.repository, .sha256 = pinned_manifest(pinned).sha256};
  Packages missing = pinned;
  const auto any_missing = [&] {
    std::erase_if(missing, [&](const Package& blob) { return context.store.has_blob(blob.sha256); });
    return !missing.empty();
  };
  if (!any_missing()) return;
  if (context.offline) throw missing_offline(missing);
  const Fd downloading = context.store.lock("download " + exact.sha256);
  if (!any_missing()) return;

  begin_contact(reference, "Downloading", context.grants);
  const bool is_known = context.store.has_blob(exact.sha256);
  require_grant_for_addresses(
      exact, is_known ? read_file(context.store.blob(exact.sha256), 4 * mebibyte) : raw_manifest(exact),
      context.grants);
  const TemporaryFolder scratch = context.store.scratch();
  // dir: takes every blob and manifest as it is. --preserve-digests is newer than the skopeo of Ubuntu 22.04.
  Strings command{"skopeo", "--tmpdir", scratch.path(), "copy", "--retry-times=3"};
  if (is_on_loopback(reference)) command.emplace_back("--src-tls-verify=false");
  const fs::path folder = scratch.path() / "image";
  command.insert(command.end(), {source_for(exact), "dir:" + folder.native()});
  // skopeo would wait for ever on a registry that stalls.
  const Reply reply =
      call({.command = command, .timeout = registry_patience, .on_line = progress::status, .work_done = [&] {
              return bytes_in(folder);
            }});
  progress::status("");
  if (reply.status != 0) {
    expect_free_space(reply.err, scratch.path());
    throw skopeo_failure(reply, exact);
  }
  for (const Package& blob : missing) {
    const fs::path file = folder / (blob.name == "manifest" ? "manifest.json" : blob.sha256);
    if (fs::exists(file)) context.store.add_file(file);
    fs::remove(file);
  }
  if (any_missing()) {
    throw Error(Fault::input, fmt::format("the lock pins a {} that is not part of {}", missing[0].name, exact.text()),
                "Write it again with `reprobox lock`.");
  }
}

ImageFiles image_in_store(const Packages& pinned, Store& store) {
  const std::vector<Json> blobs = blobs_of(read_image_json(store.blob(pinned_manifest(pinned).sha256)));
  ImageFiles files{.config = store.blob(hash_in(blobs[0]))};
  for (std::size_t i = 1; i < blobs.size(); ++i) files.layers.push_back(store.blob(hash_in(blobs[i])));
  return files;
}

}  // namespace reprobox::images
