// A pip manager with an empty store and an index of its own, on top of a real Python.
#pragma once

#include "images/client/child.hpp"
#include "images/pip/pip.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {

class PipOnIndex : public testing::Test {
 protected:
  void SetUp() override {
    if (!tests::have_program("pip3")) GTEST_SKIP() << "pip is not installed";
    Call call;
    call.command = {"python3", tests::source_folder() / "tests/pip/index_server.py", files.path()};
    server.emplace(call);
    std::array<char, 16> port{};
    host = "127.0.0.1:" + trim({port.data(), read_some(server->out(), port.data(), port.size())});
    configure("PIP_CONFIG_FILE", "/dev/null");
    configure("PIP_EXTRA_INDEX_URL", "");
    configure("no_proxy", "127.0.0.1");
    configure("PIP_FIND_LINKS", "");
    use_index("simple");
  }

  void configure(const std::string& name, const std::string& value) {
    variables.erase(name);
    variables.try_emplace(name, name, value);
    pip = make_pip(context);  // a running pip keeps its variables
  }

  std::string url(const std::string& path) const { return fmt::format("http://{}/{}", host, path); }
  void use_index(const std::string& kind) { configure("PIP_INDEX_URL", url(kind)); }

  // As a later command on another machine would start.
  void start_afresh() {
    pip.reset();
    remove_tree(home.path() / "store");
    store.emplace(home.path() / "store");
    pip = make_pip(context);
  }

  Beneath beneath() {
    if (!ground_pins) ground_pins = builder.resolve(ground);
    return {*ground_pins, [this] { return builder.build(*ground_pins); }};
  }

  Request request_for(const Strings& specs, const std::string& as_of = {}) {
    Request request{.os = "host", .arch = sandbox::host_arch(), .as_of = as_of};
    pip->read_specs(
        specs, [&](const fs::path& name) { return files.path() / name; }, request);
    return request;
  }

  Packages resolve(const Strings& specs, const std::string& as_of = {}) {
    return pip->resolve(request_for(specs, as_of), beneath());
  }

  std::string chosen(const Strings& specs, const std::string& as_of = {}) {
    Strings pins;
    for (const Package& package : resolve(specs, as_of)) pins.push_back(package.name + "=" + package.version);
    return join(pins, " ");
  }

  Image install(const Packages& packages) {
    Image image = beneath().image();
    pip->fetch(packages, beneath());
    pip->install(packages, beneath(), image);
    return image;
  }

  std::string output_of(const std::string& script, const Packages& packages) {
    sandbox::Spec spec = spec_for(install(packages), context);
    spec.command = {"sh", "-ec", script};
    const sandbox::Outcome outcome = launcher.run(spec);
    return outcome.out + outcome.err + outcome.error;
  }

  TemporaryFolder files;
  std::optional<Child> server;
  std::string host;
  std::map<std::string, tests::ScopedVariable> variables;

  tests::Workshop lasting{tests::lasting_home()};
  sandbox::Launcher& launcher = lasting.launcher;
  Builder& builder = lasting.builder;
  Request ground{"debian:bookworm", sandbox::host_arch(), {{"apt", {"python3"}}}, ""};
  std::optional<Pins> ground_pins;

  TemporaryFolder home{tests::lasting_home()};
  std::optional<Store> store{std::in_place, home.path() / "store"};
  Context context{*store, launcher, {}};
  std::unique_ptr<Manager> pip = make_pip(context);
};

// These use the real index.
class PipForReal : public PipOnIndex {
  void SetUp() override {
    if (!tests::have_program("pip3")) GTEST_SKIP() << "pip is not installed";
  }
};

}  // namespace reprobox::images
