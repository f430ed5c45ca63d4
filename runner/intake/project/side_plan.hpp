// A side on its way from what the user named to a request for packages.
#pragma once

#include "images/build/builder.hpp"
#include "runner/intake/project/description.hpp"
#include "runner/intake/project/side_choice.hpp"

namespace reprobox::project {

struct SidePlan {
  std::string role;  // good or bad
  SideChoice choice;
  Description description;
  fs::path interpreter;  // empty if its Python is conda's, or it has none
  Strings conda;
  std::string named_python;  // the series of a command such as python3.9
};

// Gives each side its Python. They have the same one unless an environment, a list or a lock file tells otherwise.
// If either needs conda, both take their Python from there, since the search can then pass from one to the other.
void choose_pythons(images::Builder& builder, SidePlan& good, SidePlan& bad);

// The side's system, conda packages and day.
images::Request request_without_pip(const SidePlan& side);

// "commit 1a2b3c4d5e6f, with what uv.lock lists, on Python 3.11.2"
std::string side_in_words(const SidePlan& side);

}  // namespace reprobox::project
