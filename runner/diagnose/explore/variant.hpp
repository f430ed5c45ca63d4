// The explored side with some changes made.
#pragma once

#include "images/build/builder.hpp"
#include "runner/diagnose/explore/changes.hpp"
#include "runner/model/delta.hpp"

namespace reprobox::explore {

Environment environment_with(const Origin& origin, const Changes& changes);

// Whether pins_with() has more to do than to copy.
bool changes_packages(const Changes& changes);

// Resolves them, with as little else moved as it takes. One that cannot be installed throws.
images::Pins pins_with(images::Builder& builder, const Origin& origin, const Changes& changes);

// A side that asks for what `pins` hold, so that it means the same without its lock.
Side side_with(images::Builder& builder, const Origin& origin, const Changes& changes, const images::Pins& pins);

// How the variant differs, with the origin's values as `good`.
Deltas deltas_of(const Origin& origin, const Changes& changes, const images::Pins& pins);

}  // namespace reprobox::explore
