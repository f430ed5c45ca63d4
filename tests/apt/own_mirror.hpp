// The apt manager with an empty store and a mirror of its own on loopback, on top of the real bookworm root.
#pragma once

#include <list>

#include "images/client/child.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {

class OwnMirror : public testing::Test {
 protected:
  void SetUp() override;

  // Each has a Builder of its own, as separate commands do.
  Packages resolve(const Strings& specs);
  void fetch(const Packages& packages);
  Image install(const Packages& packages, bool offline = false);
  std::string output(const Packages& packages, const std::string& script);

  // "cut", "stall" or "wrong", for the package `tool`; empty for none.
  void set_fault(const std::string& fault);
  void withdraw(const std::string& file);
  // With its login.
  std::string address() const { return address_; }
  Strings requested_files();
  void set_variable(const std::string& name, const std::string& value) { variables_.emplace_front(name, value); }

  TemporaryFolder archive;
  TemporaryFolder home;
  Pins root;
  Image root_image;

 private:
  std::string next_line();
  void TearDown() override;

  std::string address_;
  std::optional<Child> server_;
  std::list<tests::ScopedVariable> variables_;
};

}  // namespace reprobox::images
