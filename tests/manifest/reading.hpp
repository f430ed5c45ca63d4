// Reads manifests from text, in a folder and with a store of their own.
#pragma once

#include "runner/formats/manifest/reader.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {

class Reading : public testing::Test {
 protected:
  fs::path folder() const { return home_.path() / "project"; }

  Manifest read(std::string_view text, Purpose purpose = Purpose::run) {
    write_file(folder() / "m.yaml", text);
    return read_manifest(folder() / "m.yaml", builder_, purpose);
  }
  // With the two lines that every manifest needs after it.
  Manifest read_with(const std::string& keys, Purpose purpose = Purpose::run) {
    return read(keys + "\nos: debian:12\nscript: ls\n", purpose);
  }

  std::string complaint(std::string_view text) {
    const Error error = error_of([&] { read(text); });
    EXPECT_EQ(error.fault(), Fault::input) << text.substr(0, 200);
    return replace_all(error.what(), folder().native() + "/", "") + "\n" + error.remedy();
  }
  std::string complaint_with(const std::string& keys) { return complaint(keys + "\nos: debian:12\nscript: ls\n"); }

 private:
  TemporaryFolder home_;
  images::Store store_{home_.path() / "store"};
  sandbox::Launcher launcher_;
  images::Builder builder_{{store_, launcher_}};
};

}  // namespace reprobox::tests
