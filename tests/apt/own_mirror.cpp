#include "own_mirror.hpp"

namespace reprobox::images {

void OwnMirror::SetUp() {
  if (!tests::have_program("gpg") || !tests::have_program("apt-get")) GTEST_SKIP() << "needs gpg and apt";
  tests::Workshop lasting(tests::lasting_home());
  root = lasting.resolve("debian:bookworm");
  root_image = lasting.builder.build(root);

  server_.emplace(
      Call{.command = {"python3", tests::source_folder() / "tests/apt/mirror.py"}, .folder = archive.path()});
  const std::string port = next_line();
  ASSERT_TRUE(parse_number(port)) << "the mirror did not start";
  address_ = "http://me:secret@127.0.0.1:" + port;
  for (const std::string vendor : {"DEBIAN", "UBUNTU"}) {
    set_variable("REPROBOX_" + vendor + "_MIRROR", address_);
    set_variable("REPROBOX_" + vendor + "_KEYRING", archive.path() / "keyring.gpg");
    set_variable("REPROBOX_" + vendor + "_COMPONENTS", "main");
  }
  set_variable("REPROBOX_UBUNTU_PORTS_MIRROR", "http://127.0.0.1:" + port);
  set_variable("REPROBOX_DEBIAN_SECURITY_MIRROR", "none");
  write_file(
      archive.path() / "apt.conf",
      R"(Acquire { Retries "1"; Retries::Delay "false"; http::Timeout "2"; http::Proxy::127.0.0.1 "DIRECT"; };)");
  set_variable("APT_CONFIG", archive.path() / "apt.conf");
}

void OwnMirror::TearDown() {
  while (!variables_.empty()) variables_.pop_front();
}

std::string OwnMirror::next_line() {
  std::string line;
  for (char letter = 0; read_some(server_->out(), &letter, 1) == 1 && letter != '\n';) line += letter;
  return line;
}

Packages OwnMirror::resolve(const Strings& specs) {
  tests::Workshop shop(home.path());
  return shop.builder.manager("apt").resolve(shop.request(root.os, specs), {root, [&] { return root_image; }});
}

void OwnMirror::fetch(const Packages& packages) {
  tests::Workshop(home.path()).builder.manager("apt").fetch(packages, {root});
}

Image OwnMirror::install(const Packages& packages, bool offline) {
  Image image = root_image;
  tests::Workshop(home.path(), {}, offline)
      .builder.manager("apt")
      .install(packages, {root, [&] { return root_image; }}, image);
  return image;
}

std::string OwnMirror::output(const Packages& packages, const std::string& script) {
  return tests::Workshop(home.path()).output(install(packages), script);
}

void OwnMirror::set_fault(const std::string& fault) { write_file(archive.path() / "fault", fault); }

void OwnMirror::withdraw(const std::string& file) {
  server_->send(file + '\n');
  EXPECT_EQ(next_line(), "withdrawn");
}

Strings OwnMirror::requested_files() { return split(read_file(archive.path() / "requests")); }

}  // namespace reprobox::images
