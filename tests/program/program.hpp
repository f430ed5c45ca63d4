// Runs the built reprobox as a user would, in a folder of its own.
#pragma once

#include <map>
#include <optional>

#include "images/client/client.hpp"
#include "sandbox/base/json.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {

struct Ran : images::Reply {
  Json json() const { return parse_json(out, "stdout (stderr: " + err + ")"); }
};

// Shows both streams, for a failed expectation.
std::ostream& operator<<(std::ostream& stream, const Ran& ran);

class ProgramTest : public testing::Test {
 protected:
  const fs::path& folder() const { return folder_.path(); }
  void write(const std::string& name, std::string_view content, mode_t mode = 0644) const {
    write_file(folder() / name, content, mode);
  }
  // Writes manifest.yaml, with `rest` after a line for Debian 12.
  void write_manifest(std::string_view rest) const;

  // A call to reprobox for tests that start it in a way of their own.
  images::Call call_of(const Strings& arguments) const;
  Ran reprobox(const Strings& arguments) const { return {images::call(call_of(arguments))}; }

  // Laid over the test's own variables. REPROBOX_HOME starts as lasting_home().
  std::map<std::string, std::optional<std::string>> variables{{"REPROBOX_HOME", lasting_home()}};

 private:
  TemporaryFolder folder_;
};

// The ids of each cause in a record.
std::vector<Strings> cause_ids(const Json& record);

fs::path example(const std::string& name);

// Why a test cannot boot a virtual machine here, if it cannot.
std::optional<std::string> obstacle_to_guests();

}  // namespace reprobox::tests
