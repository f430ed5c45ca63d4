// What the SIDE after --good or --bad names.
#pragma once

#include "runner/intake/project/listing.hpp"
#include "runner/intake/project/trees.hpp"

namespace reprobox::project {

struct SideChoice {
  Tree tree;
  std::optional<Listing> listing;  // without one, the tree's requirements are resolved
  std::string listed_in;           // its file or folder, for messages
  std::string day;                 // as on which requirements and build tools are resolved; empty for today
};

// A name that is no side is an input fault that lists the forms.
SideChoice choose_side(Trees& trees, const std::string& option, const std::string& name);
SideChoice side_on_day(Trees& trees, const std::string& day);
// The folder as it is, with the active environment, else .venv, else its lock file.
SideChoice present_side(const Trees& trees, const Variables& shell);

}  // namespace reprobox::project
