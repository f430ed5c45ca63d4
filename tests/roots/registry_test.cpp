// docker://, against docker-registry on loopback.
#include "images/roots/registry.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "busybox_image.hpp"
#include "images/client/child.hpp"
#include "images/roots/registry_access.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

int free_port() {
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  check(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  check(::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size), "name a socket");
  return ntohs(address.sin_port);
}

class Registry : public BusyboxImage {
 protected:
  void SetUp() override {
    if (!tests::have_program("skopeo") || !tests::have_program("docker-registry"))
      GTEST_SKIP() << "needs skopeo and docker-registry";
    BusyboxImage::SetUp();
    write_file(at("registry.yaml"),
               fmt::format("version: 0.1\nhttp:\n  addr: {}\nstorage:\n  filesystem:\n    rootdirectory: {}\n"
                           "validation:\n  disabled: true\n",
                           host, at("registry")));
    server.emplace(
        Call{.command = {"sh", "-c", "exec docker-registry serve registry.yaml >log 2>&1"}, .folder = folder.path()});
    ASSERT_TRUE(
        tests::eventually([&] { return fs::exists(at("log")) && contains(read_file(at("log")), "listening on"); }));
  }

  void push(const std::string& name) const {
    shell(fmt::format("skopeo copy --all --preserve-digests --dest-tls-verify=false oci:image docker://{}/{}", host,
                      name));
  }

  // From here on this machine has skopeo and no apt, and the registry holds the official images.
  void hide_apt() {
    shell("mkdir only; ln -s $(command -v skopeo) only");
    path.emplace("PATH", at("only"));
  }

  // In a copy of the test, whose own /usr/share/keyrings has none of Debian's keys.
  void with_old_keyring(const std::function<void(tests::Workshop&)>& body) const {
    EXPECT_TRUE(tests::Forked([&] {
                  tests::mount_tmpfs("/usr/share/keyrings", "size=64k");
                  write_file("/usr/share/keyrings/debian-archive-keyring.gpg", "");
                  tests::Workshop old_host(at("other store"));
                  body(old_host);
                }).passed());
  }

  std::string host = fmt::format("127.0.0.1:{}", free_port());
  std::optional<Child> server;
  tests::ScopedVariable official{"REPROBOX_DEBIAN_IMAGE", host + "/debian"};
  std::optional<tests::ScopedVariable> path;
};

TEST_F(Registry, PinsByDigestWhereverTheTagMoves) {
  push("box:1");
  const std::string os = "docker://" + host + "/box:1";
  const Pins pins = shop.resolve(os);
  make_image("lower");
  push("box:1");
  expect_both_layers(shop, pins);
  EXPECT_EQ(shop.resolve(os), pins);
  EXPECT_NE(shop.builder.resolve(shop.request(os), true), pins);
  EXPECT_EQ(shop.resolve(os + '@' + pins.root.back().version).root, pins.root);
}

TEST_F(Registry, ItsFilesBuildOfflineInAnotherStore) {
  push("box");
  const Pins pins = shop.resolve("docker://" + host + "/box");
  shop.builder.fetch({pins});
  server.reset();
  tests::Workshop elsewhere(at("other store"), {}, true);
  EXPECT_THAT(tests::error_of([&] { elsewhere.builder.build(pins); }).what(), HasSubstr("--offline"));
  for (const std::string& hash : package_files(pins)) elsewhere.store.add_file(shop.store.blob(hash));
  expect_both_layers(elsewhere, pins);
}

TEST_F(Registry, AnOldAnswerStandsInForARegistryThatIsDown) {
  push("box");
  const Pins pins = shop.resolve("docker://" + host + "/box");
  EXPECT_EQ(tests::error_of([&] { shop.resolve("docker://" + host + "/box:none"); }).fault(), Fault::environment);
  server.reset();
  shell("touch -d '2 days ago' store/answers/*");
  tests::Workshop later(shop.store.data_folder());
  EXPECT_EQ(later.resolve(pins.os), pins);
  EXPECT_THAT(tests::error_of([&] { later.builder.resolve(later.request(pins.os), true); }).what(),
              HasSubstr("refused"));
}

TEST_F(Registry, OneThatTheUserHasNotNamedIsContactedOnlyWithAGrant) {
  push("box");
  const tests::ScopedVariable not_official("REPROBOX_DEBIAN_IMAGE", std::nullopt);
  const std::string os = "docker://" + host + "/box";
  const auto requests = [&] { return shell("grep -c 'GET /v2/box/manifests' log || true"); };
  const std::string before = requests();
  const Error error = tests::error_of([&] { shop.resolve(os); });
  EXPECT_EQ(error.fault(), Fault::input);
  EXPECT_THAT(error.what(), testing::AllOf(HasSubstr(host), HasSubstr("--allow network")));
  const Pins made_up{
      .os = os, .arch = sandbox::host_arch(), .root = {{.name = "manifest", .sha256 = std::string(64, 'a')}}};
  EXPECT_THAT(tests::error_of([&] { shop.builder.build(made_up); }).what(), HasSubstr("--allow network"));
  EXPECT_EQ(requests(), before);

  tests::Workshop granted(shop.store.data_folder(), {{"network"}});
  const Pins pins = granted.resolve(os);
  EXPECT_THAT(tests::error_of([&] { shop.builder.build(pins); }).what(), HasSubstr("--allow network"));
  granted.builder.fetch({pins});
  expect_both_layers(shop, pins);  // as from a full bundle: with the files at hand, nobody is contacted
}

TEST_F(Registry, AForeignLayerNeedsAGrantEvenFromATrustedOne) {
  push("elsewhere");
  const tests::ScopedVariable url("LAYER_URL", "http://" + host + "/v2/elsewhere/blobs/");
  make_image("lower upper");
  push("box");
  const Pins pins = shop.resolve("docker://" + host + "/box");
  tests::Workshop with_lock_alone(at("other store"));
  for (tests::Workshop* user : {&shop, &with_lock_alone}) {
    EXPECT_THAT(tests::error_of([&] { user->builder.build(pins); }).what(),
                testing::AllOf(HasSubstr("/elsewhere"), HasSubstr("--allow network")));
  }
  EXPECT_THAT(read_file(at("log")), testing::Not(HasSubstr("GET /v2/elsewhere/blobs")));
  tests::Workshop granted(shop.store.data_folder(), {{"network"}});
  expect_both_layers(granted, pins);
  EXPECT_TRUE(tests::eventually([&] { return contains(read_file(at("log")), "GET /v2/elsewhere/blobs"); }));
}

TEST_F(Registry, WithAKeyringOlderThanTheReleaseDebianComesFromTheOfficialImage) {
  push("debian:bookworm");
  with_old_keyring([](tests::Workshop& old_host) { expect_both_layers(old_host, old_host.resolve("debian:12")); });
}

TEST_F(Registry, WithoutAptDebianComesFromTheOfficialImage) {
  push("debian:bookworm");
  hide_apt();
  expect_both_layers(shop, shop.resolve("debian:12"));
}

TEST_F(Registry, WithoutAptTheOfficialImagesOwnAptGetsPackages) {
  if (!tests::slow_tests_wanted()) GTEST_SKIP() << "downloads the package lists again; set REPROBOX_SLOW_TESTS=1";
  tests::Workshop lasting(tests::lasting_home());
  make_image(shell_word(lasting.builder.build(lasting.resolve("debian:bookworm")).layers.at(0)));
  push("debian:bookworm");
  hide_apt();
  EXPECT_EQ(shop.output(shop.resolve("debian:12", {"jq"}), "jq -n 1+1"), "2\n");
}

TEST_F(Registry, WithAnOldKeyringTheOfficialImagesOwnAptGetsPackages) {
  if (!tests::slow_tests_wanted()) GTEST_SKIP() << "downloads the package lists again; set REPROBOX_SLOW_TESTS=1";
  tests::Workshop lasting(tests::lasting_home());
  make_image(shell_word(lasting.builder.build(lasting.resolve("debian:bookworm")).layers.at(0)));
  push("debian:bookworm");
  with_old_keyring([](tests::Workshop& old_host) {
    EXPECT_EQ(old_host.output(old_host.resolve("debian:12", {"jq"}), "jq -n 1+1"), "2\n");
  });
}

TEST(RegistryAccess, DockerHubAndConfiguredRegistriesNeedNoGrant) {
  const TemporaryFolder folder;
  const tests::ScopedVariable file("REPROBOX_CONFIG", folder.path() / "config.yaml");
  write_file(folder.path() / "config.yaml", "registries: [Mine.invalid, 'https://other.invalid:5000/']\n");
  for (const char* name : {"debian", "a/b:1", "docker.io/library/debian", "mine.invalid/a", "other.invalid:5000/a"})
    EXPECT_NO_THROW(require_grant_for_registry(read_reference(name), {})) << name;
  for (const char* name : {"localhost/a", "docker.io.example.invalid/a", "docker.io:8080/a", "other.invalid/a"})
    EXPECT_THROW(require_grant_for_registry(read_reference(name), {}), Error) << name;
}

TEST(RegistryAccess, AnAddressIsFoundWhereverSkopeoWouldFindIt) {
  const auto check_manifest = [](const char* text) { require_grant_for_addresses({"a"}, text, {}); };
  EXPECT_NO_THROW(check_manifest(R"({"config": {}, "layers": [{"urls": [], "digest": "x"}]})"));
  for (const char* text : {R"({"config": {"urls": ["x"]}})", R"({"LAYERS": [{"URL\u017f": ["x"]}]})",
                           R"({"layers": [{"urls": ["x"]}], "layers": [{}]})", R"({"config": {}, "manifests": []})"})
    EXPECT_THROW(check_manifest(text), Error) << text;
}

TEST(ImageNames, AreTakenApartAndNeverBecomeOptions) {
  const ImageReference reference = read_reference("Example.invalid:5000/a/b:V1.2");
  EXPECT_EQ(reference.repository, "example.invalid:5000/a/b");
  EXPECT_EQ(reference.tag, "V1.2");
  for (const char* text : {"", "--debug", "a b", "a@sha256:12", "me:secret@example.invalid/a"}) {
    EXPECT_THAT(tests::error_of([&] { read_reference(text); }).what(), testing::Not(HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace reprobox::images
