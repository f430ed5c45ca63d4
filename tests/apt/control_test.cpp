// Versions, relations, specs, release names and mirrors: the parts that start no sandbox.
#include "images/apt/control.hpp"

#include <random>

#include "images/apt/mirrors.hpp"
#include "images/apt/specs.hpp"
#include "images/client/client.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {
namespace {

Package package_with(const std::string& name, const std::string& version, const std::string& fields = "") {
  return package_from(read_stanzas(fmt::format("Package: {}\nVersion: {}\n{}\n", name, version, fields)).at(0));
}

std::vector<Strings> unmet_among(const std::string& fields, const Packages& others) {
  const Package package = package_with("self", "1", fields);
  PackagesByName installed{{"self", &package}};
  for (const Package& other : others) installed[other.name] = &other;
  return unmet_relations(package, installed);
}

TEST(DebianVersions, AreOrderedAsDpkgOrdersThem) {
  if (!tests::have_program("dpkg")) GTEST_SKIP() << "needs dpkg";
  std::mt19937 random(1);
  const auto pick = [&](const Strings& items) { return items[random() % items.size()]; };
  const auto version = [&] {
    const Strings parts{"", "", "0", "00", "9", "10", ".", "~", "+", "a", "Z", "~~", "99999999999999999999"};
    return pick({"", "", "", "0:", "1:"}) + '1' + pick(parts) + pick(parts) + pick({"", "-0", "-1", "-1~b", "-1-1"});
  };
  std::string script;
  for (int i = 0; i < 300; ++i) {
    const std::string left = version();
    const std::string right = version();
    const int order = compare_debian_versions(left, right);
    script += fmt::format("dpkg --compare-versions '{0}' {1} '{2}' || echo '{0} {1} {2}'\n", left,
                          order < 0   ? "lt"
                          : order > 0 ? "gt"
                                      : "eq",
                          right);
  }
  EXPECT_EQ(tests::shell("/", script), "");
}

TEST(DebianRelations, HeedVersionsAlternativesAndProvides) {
  using Unmet = std::vector<Strings>;
  const Packages others{package_with("a", "1:2"), package_with("b", "1", "Provides: plain, abi (= 5)")};
  EXPECT_EQ(unmet_among("Depends: a:any (>= 1:2), missing | b,\n plain, abi (<< 6)", others), Unmet{});
  EXPECT_EQ(unmet_among("Pre-Depends: a (>> 1:2) | c\nDepends: plain (>= 0), abi (= 4)", others),
            (Unmet{{"a", "c"}, {"plain"}, {"abi"}}));
  EXPECT_EQ(unmet_among("Breaks: a (<< 1:2)\nProvides: mta\nConflicts: mta, plain (<< 9)", others), Unmet{});
  EXPECT_EQ(unmet_among("Breaks: a (<= 1:2)\nConflicts: plain", others), (Unmet{{"b"}, {"a"}}));
}

TEST(AptSpecs, AreReadAsPeopleTypeThem) {
  EXPECT_EQ(read_apt_spec(" G++ ").text(), "g++");
  EXPECT_EQ(read_apt_spec("libc6:amd64 == 1:2.36-9+deb12u1~x").text(), "libc6:amd64=1:2.36-9+deb12u1~x");
}

TEST(AptSpecs, NeverBecomeOptionsPatternsOrRemovals) {
  for (const char* text : {"", "-oDebug=1", "bash-", "?essential", "~i", "a b", "a/sid", "a>=1", "a=", "a=-1", "lib*",
                           "a\nb", "/etc/x.deb"}) {
    EXPECT_EQ(tests::error_of([&] { read_apt_spec(text); }).fault(), Fault::input) << text;
  }
}

TEST(AptSpecs, AFileMayHoldCommentsOrSelections) {
  const TemporaryFolder folder;
  tests::Workshop shop(folder.path());
  Request request;
  const auto read = [&](const std::string& text) {
    write_file(folder.path() / "apt.txt", text);
    shop.builder.manager("apt").read_file(folder.path() / "apt.txt", {}, request);
  };
  read("\xef\xbb\xbf# tools\r\njq g++  # both\r\n\r\nless\t\tinstall\r\nvim\tdeinstall\r\njq\r\nfile = 1\r\n");
  EXPECT_EQ(request.specs["apt"], (Strings{"jq", "g++", "less", "file=1"}));
  EXPECT_THAT(tests::error_of([&] { read("jq\n--yes"); }).what(), testing::HasSubstr("apt.txt:2:"));
}

TEST(DebianReleases, HaveOneSpelling) {
  for (const char* text : {"debian:12", "Debian:Bookworm", "debian 12.5", "debian:bookworm-slim"}) {
    EXPECT_EQ(read_release(text).value().os(), "debian:bookworm") << text;
  }
  EXPECT_EQ(read_release("ubuntu:22.04.3").value().os(), "ubuntu:jammy");
  EXPECT_FALSE(read_release("fedora:40"));
  EXPECT_EQ(tests::error_of([] { read_release("debian:bookwrom"); }).remedy(), "Did you mean debian:bookworm?");
  for (const char* text : {"debian", "debian:120", "debian:stable", "ubuntu:22"}) {
    EXPECT_EQ(tests::error_of([&] { read_release(text); }).fault(), Fault::input) << text;
  }
  EXPECT_EQ(release_in("ID=linuxmint\nVERSION_CODENAME=vera\nUBUNTU_CODENAME=jammy\n").value().os(), "ubuntu:jammy");
  EXPECT_FALSE(release_in("ID=alpine\nVERSION_ID=\"12\"\n"));
}

TEST(DebianMirrors, AreTheHostsOwnAndNotAThirdPartys) {
  const tests::ScopedVariable no_file("REPROBOX_CONFIG", "/dev/null");
  const tests::ScopedVariable no_mirror("REPROBOX_DEBIAN_MIRROR", std::nullopt);
  const tests::ScopedVariable no_security("REPROBOX_DEBIAN_SECURITY_MIRROR", std::nullopt);
  const Mirrors mirrors = find_mirrors({"debian", "trixie"}, "arm64", [] {
    return "bookworm amd64 http://vendor.example.invalid/debian/\njammy-updates amd64 http://example.invalid/ubuntu/\n"
           "bookworm-updates amd64 http://example.invalid/debian/\n"
           "bookworm-security amd64 http://example.invalid/security/\n";
  });
  EXPECT_EQ(mirrors.url_of("pool/main/a.deb"), "http://example.invalid/debian/pool/main/a.deb");
  EXPECT_EQ(mirrors.url_of("pool/updates/main/a.deb"), "http://example.invalid/security/pool/updates/main/a.deb");
}

TEST(DebianMirrors, AreTheMainArchiveOfTheRightArchitecture) {
  if (!tests::have_program("apt-get")) GTEST_SKIP() << "needs apt";
  const TemporaryFolder folder;
  const tests::ScopedVariable no_file("REPROBOX_CONFIG", "/dev/null");
  const tests::ScopedVariable no_mirror("REPROBOX_UBUNTU_MIRROR", std::nullopt);
  const tests::ScopedVariable no_ports("REPROBOX_UBUNTU_PORTS_MIRROR", std::nullopt);
  const tests::ScopedVariable configuration("APT_CONFIG", folder.path() / "apt.conf");
  write_file(folder.path() / "apt.conf", fmt::format(R"(Dir::Etc "{0}"; Dir::Cache "{0}"; APT::Architecture "amd64";
                                                        APT::Architectures {{ "amd64"; "arm64"; }};)",
                                                     folder.path().native()));
  Strings lines{"deb [arch=arm64] http://arm.example.invalid/ubuntu jammy-updates main",
                "deb http://ddebs.example.invalid jammy-updates main",
                "deb http://example.invalid/ubuntu jammy-updates main"};
  do {
    write_file(folder.path() / "sources.list", join(lines, "\n"));
    const auto sources = [] { return call({list_sources_command()}).out; };
    EXPECT_EQ(find_mirrors({"ubuntu", "noble"}, "amd64", sources).main, "http://example.invalid/ubuntu");
    EXPECT_EQ(find_mirrors({"ubuntu", "noble"}, "arm64", sources).main, "http://arm.example.invalid/ubuntu");
  } while (std::next_permutation(lines.begin(), lines.end()));
}

TEST(DebianMirrors, HaveAnArchiveBehindThemUnlessTheUserNamedThem) {
  if (!tests::have_program("debootstrap")) GTEST_SKIP() << "needs debootstrap";
  const tests::ScopedVariable no_file("REPROBOX_CONFIG", "/dev/null");
  const tests::ScopedVariable no_mirror("REPROBOX_DEBIAN_MIRROR", std::nullopt);
  const auto archive = [] { return find_mirrors({"debian", "buster"}, "amd64", [] { return ""; }).main_archive; };
  EXPECT_THAT(archive(), testing::AllOf(testing::HasSubstr("//archive."), testing::EndsWith("/debian")));
  const tests::ScopedVariable named("REPROBOX_DEBIAN_MIRROR", "http://example.invalid/debian");
  EXPECT_EQ(archive(), "");
}

TEST(DebianMirrors, FallBackOnTheBootstrapToolsDefault) {
  const TemporaryFolder folder;
  write_file(folder.path() / "mmdebstrap",
             "# see http://bugs.example.invalid/debian\nmy $mirror = 'http://example.invalid/debian';\n", 0755);
  const tests::ScopedVariable path("PATH", folder.path());
  const tests::ScopedVariable no_file("REPROBOX_CONFIG", "/dev/null");
  const tests::ScopedVariable no_mirror("REPROBOX_DEBIAN_MIRROR", std::nullopt);
  EXPECT_EQ(find_mirrors({"debian", "trixie"}, "amd64", [] { return ""; }).main, "http://example.invalid/debian");
}

}  // namespace
}  // namespace reprobox::images
