#include "images/roots/roots.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "images/apt/apt.hpp"
#include "images/apt/install.hpp"
#include "images/apt/solve.hpp"
#include "images/archive/archive.hpp"
#include "images/archive/folder_as_root.hpp"
#include "images/pins/host_system.hpp"
#include "images/pins/stored_file.hpp"
#include "images/roots/oci.hpp"
#include "images/roots/registry.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

enum class RootKind { debs, registry, tar, oci, host };

bool names_file(std::string_view os) { return os.starts_with("tar:") || os.starts_with("oci:"); }

// The hash in tar:store:SHA256/NAME.
std::optional<std::string> blob_in(const std::string& os) {
  const std::optional<StoredFile> file = read_stored_file(os.substr(os.find(':') + 1));
  return file ? std::optional(file->sha256) : std::nullopt;
}

Error unknown_os(const std::string& os) {
  const std::string vendor = to_lower(os.substr(0, os.find(':')));
  const auto nearest = nearest_word(vendor, {"debian", "ubuntu", "docker", "host"});
  return {Fault::input, fmt::format("'{}' is not an os that reprobox knows", printable_line(os, 80)),
          (nearest && *nearest != vendor ? fmt::format("Did you mean {}? ", *nearest) : "") +
              "Write debian:RELEASE, ubuntu:RELEASE, docker://IMAGE, tar:FILE, oci:FILE or host."};
}

RootKind kind_of(const Pins& pins) {
  if (is_host(pins.os)) return RootKind::host;
  if (names_file(pins.os)) {
    if (pins.root.size() != 1 || pins.root[0].sha256 != blob_in(pins.os)) {
      throw Error(Fault::input, "the lock pins another root than its os names", "Write it again with `reprobox lock`.");
    }
    return pins.os.starts_with("tar:") ? RootKind::tar : RootKind::oci;
  }
  if (is_made_of_debs(pins)) return RootKind::debs;
  if (pins.os.starts_with("docker://") || read_release(pins.os)) return RootKind::registry;
  throw unknown_os(pins.os);
}

ImageReference reference_for(const std::string& os) {
  const std::optional<DebianRelease> release = read_release(os);
  if (!release) return read_reference(os.substr(std::string_view("docker://").size()));
  return read_reference(configured(release->vendor + "_image").value_or(release->vendor) + ':' + release->codename);
}

Json root_recipe(const Pins& pins) {
  return {"root", 1, pins.os, pins.arch, static_cast<int>(kind_of(pins)), digest_of(pins.root)};
}

// An image's variables are kept in its layer, so that the two cannot part.
constexpr std::string_view variables_file = ".reprobox-variables";

void expect_root_file_system(const fs::path& layer) {
  const FolderAsRoot root(layer);
  if (root.open("bin", O_PATH) || root.open("usr", O_PATH)) return;
  if (root.find("oci-layout") || root.find("manifest.json")) {
    throw Error(Fault::input, "the file after tar: is an image, not a root file system",
                "Write oci: in place of tar:.");
  }
  const std::vector<fs::path> top(fs::directory_iterator(layer), {});
  if (top.size() == 1 && root.open(top[0].filename() / "bin", O_PATH)) {
    throw Error(Fault::input,
                fmt::format("the file after tar: holds its root inside the folder {}", top[0].filename().native()),
                "Pack the folder's content: tar -C FOLDER -cf root.tar .");
  }
}

void add_venv(const fs::path& python, Store& store, Image& image) {
  if (!fs::is_regular_file(python)) {
    throw Error(Fault::machine, fmt::format("this machine has no {}", python.native()),
                "`reprobox pack`, where the record was made, gives a bundle that runs anywhere.");
  }
  const auto changed = fs::last_write_time(python).time_since_epoch().count();
  image.layers.push_back(store.layer({"venv", 1, python.native(), changed}, [&](const fs::path& layer) {
    const fs::path prefix = layer.native() + std::string(venv_prefix);
    fs::create_directories(prefix / "bin");
    for (const fs::path& name : std::set<fs::path>{"python", "python3", python.filename()})
      fs::create_symlink(python, prefix / "bin" / name);
    write_file(prefix / "pyvenv.cfg",
               fmt::format("home = {}\ninclude-system-site-packages = false\n", python.parent_path().native()));
  }));
  image.variables["VIRTUAL_ENV"] = venv_prefix;
  image.variables["PATH"] = fmt::format("{}/bin:{}", venv_prefix, image.variables["PATH"]);
}

}  // namespace

std::string Roots::read_os(const std::string& os, const Locate& locate) {
  const std::string text = trim(os);
  if (to_lower(text) == "host") return "host";
  if (const std::optional<DebianRelease> release = read_release(text)) return release->os();
  const std::size_t colon = text.find(':');
  const std::string scheme = to_lower(text.substr(0, colon + 1));
  const std::string rest = trim(text.substr(colon + 1));
  if (scheme == "docker:" && rest.starts_with("//")) return "docker://" + read_reference(rest.substr(2)).text();
  if (!names_file(scheme) || rest.empty()) throw unknown_os(text);
  return blob_in(scheme + rest) ? scheme + rest : scheme + stored(locate(rest));
}

// Hashing a large file takes longer than a run, so the hash is remembered for as long as nothing has changed.
std::string Roots::stored(const fs::path& path) {
  if (!fs::is_regular_file(path) && !fs::is_directory(path)) {
    throw Error(Fault::input, fmt::format("there is no file or folder {}", path.native()));
  }
  Sha256 state;
  std::time_t changed = 0;
  const auto look_at = [&](const fs::path& file) {
    struct stat status {};
    check(::lstat(file.c_str(), &status), "read {}", file.native());
    state.add(fmt::format("{} {} {} {} {} {}\n", file.native(), status.st_dev, status.st_ino, status.st_size,
                          status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
    changed = std::max(changed, status.st_ctim.tv_sec);
  };
  look_at(fs::canonical(path));
  if (fs::is_directory(path)) std::ranges::for_each(fs::recursive_directory_iterator(path), look_at);

  Store& store = context_.store;
  const Json question = {"hash of file", state.finish()};
  std::string hash = store.recall(question).value_or("");
  if (hash.empty() || !store.has_blob(hash)) {
    const TemporaryFolder scratch = store.scratch();
    if (fs::is_directory(path)) pack_folder(path, scratch.path() / "folder.tar");
    hash = store.add_file(fs::is_directory(path) ? scratch.path() / "folder.tar" : path);
    // A file can change twice within one tick of its clock.
    if (changed < std::time(nullptr) - 1) store.remember(question, hash);
  }
  const fs::path name = path.has_filename() ? path.filename() : path.parent_path().filename();
  return StoredFile{hash, printable_line(name.native())}.text();
}

Packages Roots::resolve(const std::string& os, const std::string& arch) {
  if (is_host(os)) return {};
  if (const std::optional<std::string> blob = names_file(os) ? blob_in(os) : std::nullopt) {
    return {{.name = "root", .sha256 = *blob, .file = os.substr(4), .size = fs::file_size(context_.store.blob(*blob))}};
  }
  const std::optional<DebianRelease> release = read_release(os);
  if (!release && !os.starts_with("docker://")) throw unknown_os(os);
  if (const std::optional<Error> obstacle = release ? obstacle_to_host_apt(*release, arch) : std::nullopt) {
    if (!find_program("skopeo")) throw Error(*obstacle);
    progress::note(fmt::format("Using the official image, as apt {}", obstacle->what()));
  } else if (release) {
    AptClient apt(context_, *release, arch, official_images());
    if (apt.try_to_load_lists(context_.fresh)) return solve_base(apt);
    progress::note(fmt::format("Using the official image, as this machine's keyring lacks the keys of {}", os));
  }
  return pin_image(reference_for(os), arch, context_);
}

void Roots::fetch(const Pins& pins) {
  const RootKind kind = kind_of(pins);
  if (kind == RootKind::debs) {
    fetch_debs(
        pins.root, [&] { return *read_release(pins.os); }, pins.arch, context_, official_images());
  } else if (kind == RootKind::registry) {
    fetch_image(reference_for(pins.os), pins.root, context_);
  }
}

bool Roots::is_built(const Pins& pins) { return is_host(pins.os) || context_.store.has_layer(root_recipe(pins)); }

Image Roots::build(const Pins& pins) {
  Image image{.arch = pins.arch, .variables = default_variables()};
  const RootKind kind = kind_of(pins);
  if (kind == RootKind::host) {
    context_.grants.require("host", "`os: host`");
    if (pins.arch != sandbox::host_arch()) {
      throw Error(Fault::environment,
                  fmt::format("`os: host` is {} here, and `arch` is {}", sandbox::host_arch(), pins.arch));
    }
    image.host_root = true;
    if (const std::string python = host_python(pins.os); !python.empty()) add_venv(python, context_.store, image);
    return image;
  }
  const fs::path layer =
      context_.store.layer(root_recipe(pins), [&](const fs::path& draft) { fill(pins, image, draft); });
  image.layers.push_back(layer);
  if (kind == RootKind::registry || kind == RootKind::oci) {
    for (const std::string& entry : split(FolderAsRoot(layer).read(variables_file, mebibyte).value_or(""), {"\0", 1})) {
      const std::size_t equals = entry.find('=');
      if (equals != 0 && equals != std::string::npos)
        image.variables[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
  }
  return image;
}

void Roots::fill(const Pins& pins, const Image& image, const fs::path& layer) {
  fetch(pins);
  const RootKind kind = kind_of(pins);
  if (kind == RootKind::debs) return install_base(pins.root, *read_release(pins.os), image, context_, layer);

  progress::note("Unpacking " + (names_file(pins.os) ? pins.os.substr(pins.os.find('/') + 1) : pins.os));
  if (kind == RootKind::tar) {
    unpack(context_.store.blob(pins.root[0].sha256), layer);
    return expect_root_file_system(layer);
  }
  const TemporaryFolder scratch = context_.store.scratch();
  if (kind == RootKind::oci) unpack(context_.store.blob(pins.root[0].sha256), scratch.path());
  const ImageFiles files =
      kind == RootKind::oci ? image_in_folder(scratch.path(), pins.arch) : image_in_store(pins.root, context_.store);
  const Strings variables = flatten_image(files, pins.arch, layer);
  FolderAsRoot(layer).write(variables_file, join(variables, {"\0", 1}));
}

OfficialImage Roots::official_images() {
  // Pinned here and never by a lock, since its apt gets the network and the package lists.
  return [this](const DebianRelease& release) {
    const ImageReference reference = reference_for(release.os());
    Pins pins{.os = release.os(), .arch = sandbox::host_arch()};
    const Json question = {"official image", reference.text(), pins.arch};
    const auto known = context_.store.recall(
        question, context_.offline ? std::nullopt : std::optional<Seconds>(std::chrono::days(30)));
    pins.root = known ? known->get<Packages>() : pin_image(reference, pins.arch, context_);
    if (!known) context_.store.remember(question, pins.root);
    return build(pins);
  };
}

}  // namespace reprobox::images
