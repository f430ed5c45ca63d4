// What report, pack and export have in common: any SOURCE becomes a record with its secrets hidden.
#pragma once

#include "runner/cli/options.hpp"
#include "runner/output/share/share.hpp"

namespace reprobox::cli {

// The source's record or, for a manifest, one with no id, time, host or outcome.
Record record_of(const Source& source);

// Pins whichever sides the record's lock lacks. If that cannot be done, it warns and leaves the lock as it was.
void pin_if_possible(Resources& resources, Record& record);

Redactor redactor_for(const Arguments& arguments);

// Says on stderr what was hidden, which names of --keep-secret matched nothing, and what hiding may do to a replay.
void tell_hidden(const Redactor& redactor, const Record& shared, bool is_known_to_replay = false);

// For commands that hand on whole files: warns of each git history among them, which no search can read.
void warn_of_histories(const Strings& not_searched);

// Throws for a record whose files and packages are this machine's own, and so cannot be handed on.
void require_portable(const Record& record);

}  // namespace reprobox::cli
