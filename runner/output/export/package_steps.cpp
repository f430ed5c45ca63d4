#include <algorithm>
#include <set>

#include "images/pins/stored_file.hpp"
#include "images/roots/registry.hpp"
#include "runner/output/export/steps.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::docker {
namespace {

constexpr std::string_view install_with_apt =
    "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends";

// One word on each continued line. A line break in a word would end the instruction, so none stays.
std::string continued(const Strings& words) {
  std::string text;
  for (const std::string& word : words) text += " \\\n      " + shell_word(printable_line(word));
  return text;
}

class PackageSteps {
 public:
  PackageSteps(const Subject& subject, images::Builder& builder, Export& out)
      : request_(subject.side.request), pins_(subject.pins), builder_(builder), out_(out) {}

  std::string all() {
    const Strings apt = specs_of("apt");
    const Strings conda = specs_of("conda");
    const Strings pip = specs_of("pip");
    const std::string constraints = pip.empty() ? "" : build_constraint_variables();
    const bool pip_needs_stage = !pip.empty() && !has_conda_python(conda);
    std::string text = base(pip_needs_stage ? " AS packages" : "");
    if (has_local_files_) text += fmt::format("COPY {}/packages/ {}/packages/\n", image_files_folder, inside_folder);
    if (!apt.empty()) text += apt_step(apt);
    if (!conda.empty()) text += conda_step(conda);
    if (!pip.empty())
      text += pip_needs_stage
                  ? pip_stage(pip, constraints)
                  : fmt::format("\nRUN {}python -m pip install --no-cache-dir{}\n", constraints, continued(pip));
    return text;
  }

 private:
  static bool has_conda_python(const Strings& specs) {
    return std::ranges::any_of(
        specs, [](const std::string& spec) { return spec.substr(0, spec.find_first_of("=<>! ")) == "python"; });
  }

  Strings requested(const std::string& manager) const {
    return request_.specs.contains(manager) ? request_.specs.at(manager) : Strings();
  }

  // The name beside the Dockerfile of the file that `spec` names as store:SHA256/NAME, if it names one.
  std::optional<std::string> local_file(const std::string& spec) {
    const std::optional<images::StoredFile> file = images::stored_file_in(spec);
    if (!file) return std::nullopt;
    const auto& [hash, name] = *file;
    std::string path = fmt::format("packages/{}/{}", hash.substr(0, 12),
                                   is_plain_path(name) && !name.starts_with('.') ? name : "file");
    out_.files[fmt::format("{}/{}", image_files_folder, path)] = {.sha256 = hash};
    return path;
  }

  // pip takes a folder within an archive only as part of a URL.
  static std::string local_spec(const std::string& file, const std::string& spec) {
    constexpr std::string_view option = " --subdirectory=";
    const std::size_t at = spec.find(option);
    if (at == std::string::npos) return fmt::format("{}/{}", inside_folder, file);
    return fmt::format("file://{}/{}#subdirectory={}", inside_folder, file, spec.substr(at + option.size()));
  }

  // Options come as the manifest has them, and packages as the lock has them.
  Strings specs_of(const std::string& name) {
    const Strings asked = requested(name);
    if (asked.empty()) return {};
    const images::Manager& manager = builder_.manager(name);
    Strings specs;
    for (const std::string& spec : asked) {
      const bool is_option = manager.name_in(spec).empty() && spec.starts_with('-');
      // pip itself knows constraints only as files.
      const bool is_constraint = spec.starts_with("--constraint-spec") || spec.starts_with("--build-constraint-spec");
      if (is_option && !is_constraint && spec != "--require-hashes")
        std::ranges::copy(split(spec), std::back_inserter(specs));
      if (!is_option && !pins_) specs.push_back(spec);
    }
    if (pins_ && pins_->packages.contains(name)) {
      if (name != "apt") specs.emplace_back("--no-deps");
      for (const images::Package& package : pins_->packages.at(name)) specs.push_back(manager.spec_of(package));
    }
    for (std::string& spec : specs) {
      const std::optional<std::string> file = local_file(spec);
      has_local_files_ = has_local_files_ || file;
      spec = file ? local_spec(*file, spec) : spec.substr(0, spec.find(" --hash"));
    }
    return specs;
  }

  // By name: the release of each build tool on which the lock's source packages agree, or else what the manifest asks.
  std::map<std::string, Strings> build_constraints() {
    constexpr std::string_view option = "--build-constraint-spec";
    const images::Manager& pip = builder_.manager("pip");
    std::map<std::string, Strings> constraints;
    for (const std::string& line : requested("pip")) {
      if (!line.starts_with(option) || line.size() <= option.size()) continue;
      const std::string spec = trim(line.substr(option.size() + 1));
      constraints[pip.name_in(spec)].push_back(spec);
    }
    std::map<std::string, std::set<std::string>> pinned;
    for (const images::Package& package : pinned_with("pip")) {
      for (const images::Package& tool : images::build_tools(package)) pinned[tool.name].insert(pip.spec_of(tool));
    }
    for (const auto& [name, specs] : pinned) {
      const std::string& spec = *specs.begin();
      if (specs.size() == 1 && !images::stored_file_in(spec))
        constraints[name] = {spec.substr(0, spec.find(" --hash"))};
    }
    return constraints;
  }

  images::Packages pinned_with(const std::string& manager) const {
    return pins_ && pins_->packages.contains(manager) ? pins_->packages.at(manager) : images::Packages();
  }

  // Before 25.3, pip holds a build back only through PIP_CONSTRAINT, which also binds what is installed.
  std::string build_constraint_variables() {
    std::set<std::string> installed;
    for (const images::Package& package : pinned_with("pip")) installed.insert(package.name);
    for (const std::string& spec : requested("pip")) installed.insert(builder_.manager("pip").name_in(spec));
    std::string for_builds;
    std::string for_all;
    for (const auto& [name, specs] : build_constraints()) {
      const std::string lines = join(specs, "\n") + "\n";
      for_builds += lines;
      if (!installed.contains(name)) {
        for_all += lines;
      } else {
        out_.gaps.push_back(
            printable_line(fmt::format("Only pip 25.3 or later holds the build tool to {}.", join(specs, ", "))));
      }
    }
    if (for_builds.empty()) return {};
    has_local_files_ = true;
    out_.files[fmt::format("{}/packages/build-constraints.txt", image_files_folder)] = {.text = for_builds};
    out_.files[fmt::format("{}/packages/constraints.txt", image_files_folder)] = {.text = for_all};
    return fmt::format(
        "PIP_BUILD_CONSTRAINT={0}/packages/build-constraints.txt PIP_CONSTRAINT={0}/packages/constraints.txt \\\n    ",
        inside_folder);
  }

  // Empty unless the lock pins an image of a registry.
  std::string pinned_digest() const {
    if (!pins_) return {};
    const auto manifest = std::ranges::find(pins_->root, "manifest", &images::Package::name);
    return manifest != pins_->root.end() && manifest->file.empty() ? manifest->sha256 : "";
  }

  // podman refuses a name without a registry, and a tag may have moved since the lock was made.
  std::string full_reference(const std::string& image) const {
    images::ImageReference reference = images::read_reference(image);
    if (const std::string registry = reference.registry() + "/"; !reference.repository.starts_with(registry))
      reference.repository = registry + (contains(reference.repository, "/") ? "" : "library/") + reference.repository;
    if (const std::string digest = pinned_digest(); is_sha256(digest)) reference.sha256 = digest;
    return reference.text();
  }

  std::string base(std::string_view stage) {
    const std::string kind = request_.os.substr(0, request_.os.find(':'));
    const std::string from = fmt::format("FROM --platform={} ", platform_of(request_.arch));
    const auto from_image = [&](const std::string& image) { return fmt::format("{}{}{}\n", from, image, stage); };
    const std::string image = kind == "docker" ? replace_all(request_.os, "docker://", "") : request_.os;
    const bool is_reference = is_plain_path(replace_all(replace_all(image, ":", ""), "@", ""));
    if (kind == "docker" && is_reference) return from_image(full_reference(image)) + "USER 0\nENTRYPOINT []\n";
    if ((kind == "debian" || kind == "ubuntu") && is_reference) {
      if (pinned_digest().empty()) {
        out_.gaps.push_back(fmt::format(
            "The base system is whatever the image {} holds today; only the packages on top of it are pinned.", image));
      }
      return from_image(full_reference(image));
    }
    const std::optional<std::string> file = local_file(request_.os);
    if (file && kind == "tar") return from_image("scratch") + fmt::format("ADD {}/{} /\n", image_files_folder, *file);
    out_.gaps.push_back(
        file ? fmt::format("The base image is a file. Run `docker load -i {}/{}` and put its name after FROM.",
                           image_files_folder, *file)
             : printable_line(fmt::format(
                   "`os: {}` has no image, so debian:bookworm stands in for it and may lack what the script uses.",
                   request_.os)));
    return from_image("docker.io/library/debian:bookworm");
  }

  std::string apt_step(const Strings& specs) {
    constexpr std::string_view clean_up = " \\\n    && rm -rf /var/lib/apt/lists/*\n";
    if (!pins_) return fmt::format("\nRUN {}{}{}", install_with_apt, continued(specs), clean_up);
    return fmt::format(
        "\n# An archive drops a version once a newer one replaces it. --build-arg APT_VERSIONS=current takes today's.\n"
        "ARG APT_VERSIONS=pinned\nRUN set --{} \\\n    && if [ \"$APT_VERSIONS\" = current ]; then set -- $(printf "
        "'%s\\n' \"$@\" | cut -d= -f1); fi \\\n"
        "    && {} --allow-downgrades \"$@\"{}",
        continued(specs), install_with_apt, clean_up);
  }

  std::string conda_step(Strings specs) {
    out_.gaps.emplace_back(
        "conda packages' activation scripts do not run, so the variables that they set are missing.");
    // micromamba takes either specs or files.
    const auto first_file = std::stable_partition(
        specs.begin(), specs.end(), [](const std::string& spec) { return !spec.starts_with(inside_folder); });
    const Strings local(first_file, specs.end());
    specs.erase(first_file, specs.end());
    const auto micromamba = [](std::string_view verb, const Strings& words) {
      return fmt::format("/tmp/mamba/micromamba {} -y -r /tmp/mamba/root -p /opt/conda -c conda-forge{} \\\n    && ",
                         verb, continued(words));
    };
    return fmt::format(
        "\nCOPY --from=docker.io/mambaorg/micromamba:latest /bin/micromamba /etc/ssl/certs/ca-certificates.crt "
        "/tmp/mamba/\n"
        "RUN export MAMBA_SSL_VERIFY=/tmp/mamba/ca-certificates.crt \\\n    && {}{}rm -rf /tmp/mamba\n"
        "ENV PATH=/opt/conda/bin:$PATH CONDA_PREFIX=/opt/conda\n",
        micromamba("create", specs), local.empty() ? "" : micromamba("install", local));
  }

  static std::string pip_stage(const Strings& specs, const std::string& variables) {
    return fmt::format(
        "\n# pip itself stays behind in this stage.\nFROM packages AS pip\n"
        "RUN python3 -m pip --version || {{ {} python3-pip; }}\n"
        "RUN {}PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --no-cache-dir --ignore-installed --root "
        "/installed{}\n"
        "\nFROM packages\nCOPY --from=pip /installed/ /\n"
        "RUN command -v python || ln -s \"$(command -v python3)\" /usr/local/bin/python\n",
        install_with_apt, variables, continued(specs));
  }

  const images::Request& request_;
  const std::optional<images::Pins>& pins_;
  images::Builder& builder_;
  Export& out_;
  bool has_local_files_ = false;
};

}  // namespace

std::string package_steps(const Subject& subject, images::Builder& builder, Export& out) {
  for (const auto& [manager, specs] : subject.side.request.specs) {
    if (specs.empty() || manager == "apt" || manager == "conda" || manager == "pip") continue;
    throw Error(Fault::input, fmt::format("`export` cannot install {} packages", printable_line(manager, 40)),
                "Share it with `reprobox pack`, or install those packages in `setup`.");
  }
  if (!subject.pins && !subject.side.request.specs.empty()) {
    out.gaps.emplace_back("Packages are not pinned beyond what the manifest says, because they could not be resolved.");
  }
  return PackageSteps(subject, builder, out).all();
}

}  // namespace reprobox::docker
