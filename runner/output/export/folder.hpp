// Both sides of a record in one folder.
#pragma once

#include "runner/model/record.hpp"
#include "runner/output/export/export.hpp"

namespace reprobox::docker {

constexpr std::string_view good_side_folder = "good-side";

// An earlier export may be replaced. A folder of the user's own that an export would remove is an input fault.
void require_replaceable(const fs::path& folder);

// No draft is left beside the folder, however the process ends.
void write_export(const Export& exported, images::Store& store, const fs::path& folder);

// Writes the good side too if it is another. The commands and gaps returned are those of the record's own side.
Export export_record(const Record& record, images::Builder& builder, const fs::path& folder);

}  // namespace reprobox::docker
