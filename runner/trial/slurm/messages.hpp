// What reprobox and a worker say to each other over srun's standard streams. Both are the same program.
//
//   to the worker, in CBOR, which keeps values that are not UTF-8:  one WorkerSetup, then Orders
//   from the worker, a line of JSON each:                           Replies, of which the first holds `node`
#pragma once

#include <set>

#include "runner/formats/record/record_json.hpp"
#include "runner/trial/executor/executor.hpp"

namespace reprobox::slurm {

struct WorkerSetup {
  Json manifest;
  std::string folder;  // the manifest's
  sandbox::Mode mode = sandbox::Mode::sandbox;
  std::set<std::string> grants;
  std::string supplies;
  std::optional<std::string> store;  // a lasting one on the node, if the user chose one
  std::size_t slots = 1;
};

// Runs a trial or, with `confirm`, asks whether the worker has outlived it.
struct Order {
  std::size_t id = 0;
  bool confirm = false;
  std::optional<images::Pins> pins;  // absent if they are those of the order before
  Environment environment;
  Seconds timeout{};
  sandbox::Watch watch = sandbox::Watch::none;
  Strings removed;
  Strings only_tests;
};

struct Trouble {
  bool is_input = false;  // would be the same on any node
  std::string message;
  std::string remedy;
};

struct Reply {
  std::size_t id = 0;
  std::string node;
  std::optional<HostFacts> host;
  std::optional<sandbox::Outcome> outcome;
  Phase phase = Phase::script;
  bool confirmed = false;
  std::optional<Trouble> trouble;
};

REPROBOX_DECLARE_JSON(WorkerSetup);
REPROBOX_DECLARE_JSON(Order);
REPROBOX_DECLARE_JSON(Trouble);
REPROBOX_DECLARE_JSON(Reply);

}  // namespace reprobox::slurm
