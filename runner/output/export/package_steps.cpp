#include <algorithm>

#include "images/pins/stored_file.hpp"
#include "runner/output/export/steps.hpp"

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
    const bool pip_needs_stage = !pip.empty() && !has_conda_python(conda);
    std::string text = base(pip_needs_stage ? " AS packages" : "");
    if (has_local_files_) text += fmt::format("COPY {}/packages/ {}/packages/\n", image_files_folder, inside_folder);
    if (!apt.empty()) text += apt_step(apt);
    if (!conda.empty()) text += conda_step(conda);
    if (!pip.empty())
      text += pip_needs_stage ? pip_stage(pip)
                              : fmt::format("\nRUN python -m pip install --no-cache-dir{}\n", continued(pip));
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

  // Options come as the manifest has them, and packages as the lock has them.
  Strings specs_of(const std::string& name) {
    const Strings asked = requested(name);
    if (asked.empty()) return {};
    const images::Manager& manager = builder_.manager(name);
    Strings specs;
    for (const std::string& spec : asked) {
      const bool is_option = manager.name_in(spec).empty() && spec.starts_with('-');
      if (is_option && !spec.starts_with("--constraint-spec") && spec != "--require-hashes")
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
      spec = file ? fmt::format("{}/{}", inside_folder, *file) : spec.substr(0, spec.find(" --hash"));
    }
    return specs;
  }

  std::string base(std::string_view stage) {
    const std::string kind = request_.os.substr(0, request_.os.find(':'));
    const std::string from =
        request_.arch == "amd64" ? "FROM " : fmt::format("FROM --platform={} ", platform_of(request_.arch));
    const auto from_image = [&](const std::string& image) { return fmt::format("{}{}{}\n", from, image, stage); };
    const std::string image = kind == "docker" ? replace_all(request_.os, "docker://", "") : request_.os;
    const bool is_reference = is_plain_path(replace_all(replace_all(image, ":", ""), "@", ""));
    if (kind == "docker" && is_reference) return from_image(image) + "USER 0\nENTRYPOINT []\n";
    if ((kind == "debian" || kind == "ubuntu") && is_reference) {
      out_.gaps.push_back(fmt::format(
          "The base system is whatever the image {} holds today; only the packages on top of it are pinned.", image));
      return from_image(image);
    }
    const std::optional<std::string> file = local_file(request_.os);
    if (file && kind == "tar") return from_image("scratch") + fmt::format("ADD {}/{} /\n", image_files_folder, *file);
    out_.gaps.push_back(
        file ? fmt::format("The base image is a file. Run `docker load -i {}/{}` and put its name after FROM.",
                           image_files_folder, *file)
             : printable_line(fmt::format(
                   "`os: {}` has no image, so debian:bookworm stands in for it and may lack what the script uses.",
                   request_.os)));
    return from_image("debian:bookworm");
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
        "\nCOPY --from=mambaorg/micromamba:latest /bin/micromamba /etc/ssl/certs/ca-certificates.crt /tmp/mamba/\n"
        "RUN export MAMBA_SSL_VERIFY=/tmp/mamba/ca-certificates.crt \\\n    && {}{}rm -rf /tmp/mamba\n"
        "ENV PATH=/opt/conda/bin:$PATH CONDA_PREFIX=/opt/conda\n",
        micromamba("create", specs), local.empty() ? "" : micromamba("install", local));
  }

  static std::string pip_stage(const Strings& specs) {
    return fmt::format(
        "\n# pip itself stays behind in this stage.\nFROM packages AS pip\n"
        "RUN python3 -m pip --version || {{ {} python3-pip; }}\n"
        "RUN PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --no-cache-dir --ignore-installed --root /installed{}\n"
        "\nFROM packages\nCOPY --from=pip /installed/ /\n"
        "RUN command -v python || ln -s \"$(command -v python3)\" /usr/local/bin/python\n",
        install_with_apt, continued(specs));
  }

  const images::Request& request_;
  const std::optional<images::Pins>& pins_;
  images::Builder& builder_;
  Export& out_;
  bool has_local_files_ = false;
};

}  // namespace

std::string package_steps(const Subject& subject, images::Builder& builder, Export& out) {
  if (!subject.pins && !subject.side.request.specs.empty()) {
    out.gaps.emplace_back("Packages are not pinned beyond what the manifest says, because they could not be resolved.");
  }
  return PackageSteps(subject, builder, out).all();
}

}  // namespace reprobox::docker
