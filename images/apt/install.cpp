#include "images/apt/install.hpp"

#include "images/apt/apt_client.hpp"
#include "images/apt/deb.hpp"
#include "images/apt/retirement.hpp"
#include "images/archive/archive.hpp"
#include "images/archive/folder_as_root.hpp"
#include "images/store/damage.hpp"
#include "images/store/free_space.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox::images {
namespace {

constexpr std::string_view debs_inside = "/run/reprobox-debs";

// Essential packages use each other without saying so. These few must be ready before the rest, whatever they declare.
// Their scripts leave init alone in a chroot, so they are told that this is one. Else libc6 waits for init to restart.
constexpr std::string_view base_script = R"(
PATH=$PWD/bin:$PATH
dpkg="dpkg --force-unsafe-io --force-depends --log=/dev/null"
[ ! -e base-passwd.deb ] || { $dpkg --install base-passwd.deb; set -- $(ls *.deb | grep -vx base-passwd.deb); }
$dpkg --unpack "$@"
for name in mawk base-files; do [ ! -e $name.deb ] || $dpkg --configure $name; done
dpkg --force-unsafe-io --force-confnew --log=/dev/null --configure --pending
rm -f /var/cache/debconf/*-old /var/lib/dpkg/*-old
)";

// The root's own apt orders the work around Pre-Depends and Conflicts. It is shown no source but these files.
constexpr std::string_view on_top_script = R"(
if [ ! -e /usr/sbin/policy-rc.d ]; then
  printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d && chmod 755 /usr/sbin/policy-rc.d
fi
# This package of Debian 12 refuses an older root, unless these very words say that /usr is to stay as it is.
if [ -e usr-is-merged.deb ] && [ ! -L /bin ]; then
  echo 'this system will not be supported in the future' >/etc/unsupported-skip-usrmerge-conversion
fi
command -v apt-get >/dev/null || exec dpkg --force-unsafe-io --force-confold --install "$@"
exec apt-get install --yes -q --reinstall --allow-downgrades --allow-change-held-packages --no-install-recommends \
  -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts=/dev/null -o Dir::Cache::pkgcache= \
  -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=root -o Dpkg::Use-Pty=false \
  -o Dpkg::Options::=--force-unsafe-io -o Dpkg::Options::=--force-confold "$@"
)";

void run_installer(std::string_view script, const Packages& packages, const Image& image, Context& context,
                   const fs::path& debs, const fs::path& layer) {
  Image plain = image;
  plain.variables = default_variables();
  plain.variables.insert({{"DEBIAN_FRONTEND", "noninteractive"}, {"DEBCONF_NONINTERACTIVE_SEEN", "true"}});
  sandbox::Spec spec = spec_for(plain, context);
  spec.command = {"sh", "-ec", std::string(script), "install"};
  for (const Package& package : packages) spec.command.push_back("./" + package.name + ".deb");
  spec.folder = debs_inside;
  spec.mounts = {{debs, std::string(debs_inside)}};
  spec.keep_writes_in = layer;
  spec.installing = true;
  spec.timeout = std::chrono::hours(2);
  const sandbox::Outcome outcome = context.launcher.run(spec);
  sandbox::require_started(outcome);
  if (outcome.kind == sandbox::Kind::pass) return;
  // An environment fault would count against the packages, so the machine's own faults are ruled out first.
  expect_free_space(outcome.err, layer);
  expect_undamaged(context.store, image.layers);
  // SIGKILL comes from the kernel when memory runs out, and may hit a maintainer script as well as dpkg.
  const bool killed = outcome.kind == sandbox::Kind::timeout || outcome.signal == "SIGKILL" ||
                      contains(outcome.err, "killed by signal (Killed)");
  throw Error(
      killed ? Fault::machine : Fault::environment,
      "dpkg cannot install the packages:\n" + trim(last_lines(outcome.out, 12) + '\n' + last_lines(outcome.err, 20)));
}

void merge_usr(const fs::path& layer, const std::string& arch) {
  Strings folders{"bin", "sbin", "lib"};
  if (arch == "amd64" || arch == "ppc64el" || arch == "mips64el") folders.emplace_back("lib64");
  for (const std::string& folder : folders) {
    FolderAsRoot(layer).folder("usr/" + folder);
    fs::create_directory_symlink("usr/" + folder, layer / folder);
  }
}

// So that apt works in a `setup` that has the network.
void configure_apt(const FolderAsRoot& root, const DebianRelease& release, const std::string& arch,
                   const Store& store) {
  Mirrors mirrors = mirrors_on_host(release, arch);
  recall_retirement(store, mirrors, release);
  const std::string options =
      release.is_past_support() || mirrors.retirement.main_archived ? "check-valid-until=no" : "";
  root.write("etc/apt/sources.list", without_logins(sources_list(mirrors, release, options)));
  root.write("etc/apt/apt.conf.d/10reprobox",
             "// The sandbox has one user.\nAPT::Sandbox::User \"root\";\nAPT::Install-Recommends \"false\";\n"
             "Acquire::Languages \"none\";\n");
}

}  // namespace

void install_base(const Packages& packages, const DebianRelease& release, const Image& image, Context& context,
                  const fs::path& layer) {
  const bool emulated = image.arch != sandbox::host_arch();
  progress::note(fmt::format("Building {} ({}) from {}{}", release.os(), image.arch,
                             counted(packages.size(), "package"),
                             emulated ? "; under emulation this takes minutes, once" : ""));
  const progress::Step step("Building " + release.os());
  const TemporaryFolder debs = context.store.scratch();
  stage_debs(packages, context.store, debs.path());
  fs::create_directory(debs.path() / "bin");
  write_file(debs.path() / "bin/ischroot", "#!/bin/sh\n", 0755, Durability::cache);

  // dpkg cannot run until its own files are there, so all are unpacked once without it.
  if (release.has_merged_usr()) merge_usr(layer, image.arch);
  for (const Package& package : packages) {
    unpack(debs.path() / (package.name + ".deb"), layer, {.member = "data.tar", .keep_folder_links = true});
  }
  const FolderAsRoot root(layer);
  root.write("var/lib/dpkg/status", "");
  root.write("var/lib/dpkg/available", "");
  root.write("usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n", 0755);
  configure_apt(root, release, image.arch, context.store);

  const TemporaryFolder nothing = context.store.scratch();
  Image empty = image;
  empty.layers = {nothing.path()};
  run_installer(base_script, packages, empty, context, debs.path(), layer);
}

void install_on_top(const Packages& packages, const Image& image, Context& context, const fs::path& layer) {
  progress::note("Installing " + counted(packages.size(), "apt package"));
  const progress::Step step("Installing " + counted(packages.size(), "apt package"));
  const TemporaryFolder debs = context.store.scratch();
  stage_debs(packages, context.store, debs.path());
  run_installer(on_top_script, packages, image, context, debs.path(), layer);
}

}  // namespace reprobox::images
