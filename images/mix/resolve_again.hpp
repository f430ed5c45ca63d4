// Resolving one manager's packages anew, on a root and earlier managers that stay as they are.
#pragma once

#include <optional>
#include <string>

#include "images/build/builder.hpp"

namespace reprobox::images {

// Answers are kept for a day, and serve offline for as long as the store has them. They stay close to `near`, as
// for Manager::resolve_near.
Packages resolve_on(Builder& builder, const Pins& beneath, const std::string& manager, const Strings& specs,
                    const std::string& as_of = {}, const Packages& near = {});

// Nothing where the specs cannot be met. Other faults pass through.
std::optional<Packages> try_resolve_on(Builder& builder, const Pins& beneath, const std::string& manager,
                                       const Strings& specs, const std::string& as_of = {}, const Packages& near = {});

// The same for Manager::with_build_tool.
Package resolve_build_tool(Builder& builder, const Pins& beneath, const std::string& manager, const Strings& sources,
                           const Package& source, const Package& tool);

// Whether all that `from` has of this manager can be installed unchanged on `onto`.
bool all_fit(const Manager& manager, const Pins& from, const Pins& onto);

}  // namespace reprobox::images
