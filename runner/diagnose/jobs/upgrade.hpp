// The largest upgrade that passes: the bad side with nothing held back but its causes, and what they hold back in turn.
#pragma once

#include "runner/diagnose/jobs/jobs.hpp"

namespace reprobox::jobs {

struct Cap {
  std::string name;
  std::string range;  // <3.0.0
  std::string reason;
  bool builds = false;       // it must reach the builds of source packages
  bool only_builds = false;  // and nothing else
  bool is_exact = true;      // no newer release that it rules out may pass
};

struct Upgrade {
  std::vector<Cap> caps;
  Strings held_back;  // "flask 2.3.3, not 3.0.0", for the packages that stay behind without a cap
  Strings loosened;   // packages whose pins on the bad side stood in the way
  std::size_t runs = 0;
};

// Installs and runs it. Where it fails, that failure is searched too, and its causes are capped. A record whose fix is
// not a matter of pip packages' versions is an input fault, and an upgrade that does not pass an environment fault.
Upgrade largest_upgrade(Resources& resources, const Source& source, const TrialPlan& plan);

// For `pip install -c`.
std::string constraints_text(const Upgrade& upgrade);

}  // namespace reprobox::jobs
