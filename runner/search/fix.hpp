// The stages after shrinking: look for further causes, and choose the smallest change to the bad side that passes.
#pragma once

#include "runner/search/confirm.hpp"

namespace reprobox::search {

// The bad side with one root of each cause taken back, in every way that no other way improves on.
std::vector<Set> largest_clear_mixes(const DeltaGraph& graph, const Set& kept, const std::vector<Set>& causes);

// The largest mix that passed and holds no failing mix, if any. Ties go by the deltas' indices, not by their priors.
const Tally* best_fixed(const History& history, const Set& kept, const std::vector<Set>& failing);

// Shrinks the set of deltas that `answer.fixed` takes back. That is mostly minimal already. It is not where taking back
// just the causes is unresolved, or where causes are left unlisted.
Round shrink_to_fix(const DeltaGraph& reversed, const History& history, const Answer& answer,
                    const std::vector<Set>& failing, std::size_t width);

}  // namespace reprobox::search
