// A record as JSON. docs/formats.md describes each key.
#pragma once

#include "runner/model/record.hpp"

namespace reprobox {

constexpr int record_format = 1;

void to_json(Json& out, Phase value);
void from_json(const Json& in, Phase& value);
REPROBOX_DECLARE_JSON(Delta);
REPROBOX_DECLARE_JSON(Failure);
REPROBOX_DECLARE_JSON(HostFacts);
REPROBOX_DECLARE_JSON(Tally);
REPROBOX_DECLARE_JSON(Stage);
REPROBOX_DECLARE_JSON(LoggedTrial);
REPROBOX_DECLARE_JSON(Bisection);
REPROBOX_DECLARE_JSON(Exploration);

// Leaves out the manifest's folder, which is a path of this machine.
Json record_json(const Record& record);
// Anything malformed or missing, or a newer format, is an input fault that names `origin`.
Record read_record(const Json& document, const std::string& origin);
// The same faults, for the format's number alone.
void check_record_format(const Json& document, const std::string& origin);

}  // namespace reprobox
