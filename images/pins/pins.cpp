#include "images/pins/pins.hpp"

#include <algorithm>
#include <set>

#include "images/pins/stored_file.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/json_keys.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

constexpr std::string_view damaged_lock_remedy =
    "The lock is damaged or was edited. Write it again with `reprobox lock`.";

// Something that a client, a shell or a list of lines reads as one plain word.
bool is_plain_word(std::string_view text) {
  constexpr std::size_t longest = 1024;
  return text.size() <= longest && !text.starts_with('-') && std::ranges::none_of(text, [](unsigned char letter) {
           return letter <= ' ' || letter == 0x7f || contains("\"'`\\$", std::string(1, static_cast<char>(letter)));
         });
}

bool is_file_name(std::string_view text) {
  return is_plain_word(text) && !contains(text, "/") && text != "." && text != "..";
}

bool is_relative_path(const std::string& text) {
  // A file from beside the manifest keeps its name, spaces and all.
  const bool readable = is_stored(text) ? printable_line(text) == text : is_plain_word(text);
  const Strings parts = split(replace_all(replace_all(to_lower(text), "%2e", "."), "%2f", "/"), "/");
  return readable && !text.starts_with('/') && !contains(text, "://") && std::ranges::count(parts, "..") == 0;
}

void add_package_files(const Packages& packages, std::set<std::string>& hashes) {
  for (const Package& package : packages) {
    hashes.insert(package.sha256);
    add_package_files(build_tools(package), hashes);
  }
}

void check_packages(const Packages& packages) {
  std::set<std::string_view> names;
  for (const Package& package : packages) {
    const auto expect = [&](bool sound, std::string_view part, const std::string& value) {
      if (sound) return;
      throw Error(Fault::input,
                  fmt::format("the lock gives the package '{}' the {} '{}'", printable_line(package.name, 80), part,
                              printable_line(value, 120)),
                  std::string(damaged_lock_remedy));
    };
    expect(!package.name.empty() && is_file_name(package.name), "invalid name", package.name);
    expect(is_file_name(package.version), "invalid version", package.version);
    expect(is_file_name(package.build), "invalid build", package.build);
    expect(is_sha256(package.sha256), "invalid SHA-256", package.sha256);
    expect(is_relative_path(package.file), "invalid file", package.file);
    expect(names.insert(package.name).second, "second version", package.version);
    check_packages(build_tools(package));
    build_needs(package);  // throws if it has the wrong shape
  }
}

}  // namespace

REPROBOX_JSON_KEYS(Request) {
  keys.required("os", value.os);
  keys.required("arch", value.arch);
  keys.required("specs", value.specs);
  keys.required("as_of", value.as_of);
}

REPROBOX_JSON_KEYS(Package) {
  keys.required("name", value.name);
  keys.required("version", value.version);
  keys.added("build", value.build);
  keys.required("sha256", value.sha256);
  keys.added("file", value.file);
  keys.added("size", value.size);
  keys.added("depends", value.depends);
  keys.added("details", value.details);
}

REPROBOX_JSON_KEYS(Pins) {
  keys.required("os", value.os);
  keys.required("arch", value.arch);
  keys.required("root", value.root);
  keys.required("packages", value.packages);
}

void to_json(Json& out, const Lock& value) {
  out["own"] = value.own;
  out["baseline"] = value.baseline;
  if (!value.kernels.empty()) out["kernels"] = value.kernels;
}

void from_json(const Json& in, Lock& value) {
  try {
    in.at("own").get_to(value.own);
    if (in.contains("baseline")) in.at("baseline").get_to(value.baseline);
    if (in.contains("kernels")) in.at("kernels").get_to(value.kernels);
    for (const auto& [kernel, packages] : value.kernels) check_packages(packages);
    check_pins(value.own);
    if (value.baseline) check_pins(*value.baseline);
  } catch (const Error& error) {
    throw Error(Fault::input, error.what(), std::string(damaged_lock_remedy));
  } catch (const Json::exception& error) {
    throw Error(Fault::input, fmt::format("the lock has the wrong shape: {}", error.what()),
                std::string(damaged_lock_remedy));
  }
}

void check_pins(const Pins& pins) {
  if (pins.os.empty() || pins.arch.empty() || !is_file_name(pins.arch)) {
    throw Error(Fault::input, "the lock names no valid os and arch", std::string(damaged_lock_remedy));
  }
  check_packages(pins.root);
  for (const auto& [manager, packages] : pins.packages) check_packages(packages);
}

std::string digest_of(const Packages& packages) {
  Sha256 digest;
  for (const Package& package : packages) {
    for (const std::string_view part : {std::string_view(package.name), {"/"}, {package.sha256}, {"\n"}})
      digest.add(part);
  }
  return digest.finish();
}

Packages build_tools(const Package& package) {
  return package.details.contains("build_with") ? package.details["build_with"].get<Packages>() : Packages{};
}

Strings build_needs(const Package& package) {
  return package.details.contains("build_needs") ? package.details["build_needs"].get<Strings>() : Strings{};
}

bool is_unbuilt(const Package& package) { return package.details.contains(unbuilt_key); }

Strings local_files(const Request& request) {
  std::set<std::string> hashes;
  const auto add = [&](const std::string& text) {
    if (const auto file = stored_file_in(text)) hashes.insert(file->sha256);
  };
  add(request.os);
  for (const auto& [manager, specs] : request.specs) std::ranges::for_each(specs, add);
  return {hashes.begin(), hashes.end()};
}

Strings package_files(const Pins& pins) {
  std::set<std::string> hashes;
  add_package_files(pins.root, hashes);
  for (const auto& [manager, packages] : pins.packages) add_package_files(packages, hashes);
  return {hashes.begin(), hashes.end()};
}

Strings package_files(const KernelPins& kernels) { return package_files(Pins{.packages = kernels}); }

}  // namespace reprobox::images
