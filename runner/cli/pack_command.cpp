#include <algorithm>

#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"
#include "runner/cli/project_sides.hpp"
#include "runner/cli/replay_check.hpp"
#include "runner/cli/sharing.hpp"
#include "runner/formats/bundle/bundle.hpp"
#include "runner/output/report/report.hpp"
#include "runner/trial/executor/machine.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

constexpr std::uint64_t largest_github_attachment = 25 * mebibyte;
constexpr std::size_t most_packed_names = 40;

Record record_to_pack(Resources& resources, const Arguments& arguments) {
  const Source source = open_source(resources, arguments.operands[0], Purpose::run);
  Record record = is_own_project(source)
                      ? portable_record(resources, arguments, *source.record, !arguments.has("no-check"))
                      : record_of(source);
  require_portable(record);
  if (arguments.has("minimal")) record = jobs::smallest_record(resources, record, trial_plan(arguments));
  if (arguments.has("full")) {
    pin_both_sides(resources.builder(), record.manifest, record.lock);
    resources.builder().fetch({record.lock->own, record.lock->baseline.value_or(record.lock->own)});
    fetch_kernels(resources.builder(), record.manifest, *record.lock);
  } else {
    pin_if_possible(resources, record);
  }
  return record;
}

Strings packed_lines(const std::vector<PackedFile>& files) {
  Strings lines;
  std::map<std::string, std::pair<std::size_t, std::uint64_t>> others;  // count and bytes, by folder
  for (const auto& [name, size] : files) {
    if (lines.size() < most_packed_names && !name.starts_with("packages/")) {
      lines.push_back(fmt::format("{} ({})", name, format_size(size)));
    } else {
      auto& [count, bytes] = others[name.substr(0, name.find('/') + 1)];
      ++count;
      bytes += size;
    }
  }
  for (const auto& [folder, total] : others)
    lines.push_back(fmt::format("{} in {} ({})", counted(total.first, "more file"), folder, format_size(total.second)));
  return lines;
}

struct Packed {
  fs::path output;
  SharedRecord shared;
  Strings hidden;
  std::vector<PackedFile> files;
  ReplayCheck check;
};

void print_packed_json(const Packed& packed) {
  Json names = Json::array();
  for (const auto& [name, size] : packed.files) names.push_back({{"name", name}, {"size", size}});
  print_json({{"bundle", packed.output.native()},
              {"record", packed.shared.id},
              {"files", names},
              {"hidden", packed.hidden},
              {"left_out", packed.shared.left_out},
              {"not_searched", packed.shared.not_searched},
              {"reproduces", packed.check.reproduces}});
}

void print_packed(const Packed& packed, const Arguments& arguments) {
  const auto& [output, shared, hidden, files, check] = packed;
  const std::string name = printable_line(shell_word(output.native()));
  Sections sections{{"Packed", {name}}, {"Holds", packed_lines(files)}};
  if (fs::is_regular_file(output)) {
    const std::uint64_t size = fs::file_size(output);
    sections[0].lines[0] += fmt::format(" ({})", format_size(size));
    if (size > largest_github_attachment)
      sections[0].lines.emplace_back("GitHub takes attachments of up to 25 MB, so link to this one instead");
  }
  const auto add = [&](const std::string& label, const Strings& lines) {
    Section section{label};
    for (const std::string& line : lines) {
      if (!line.empty()) section.lines.push_back(printable_line(line));
    }
    if (!section.lines.empty()) sections.push_back(std::move(section));
  };
  const auto listing = [](std::string_view what, const Strings& names) {
    return names.empty() ? "" : fmt::format("{}{}", what, listed_briefly(names, most_packed_names));
  };
  Strings values = hidden;
  std::erase_if(values, [&](const std::string& one) { return std::ranges::count(packed.shared.left_out, one) > 0; });
  add("Hidden", {values.empty() ? "nothing" : listing("", values)});
  add("Left out",
      {listing("private files: ", shared.left_out), shared.manifest.mounts.empty() ? "" : "what `mounts` names",
       shared.manifest.own.request.os == "host" ? "this machine's own files, on which `os: host` runs" : ""});
  add("Unsearched", {listing("packed as they are, since their content is compressed: ", shared.not_searched)});
  add("Check", check.sentences);
  sections.push_back({"Replay",
                      {fmt::format("reprobox run {}{}{}", name, grant_flags(shared.manifest),
                                   arguments.has("full") ? " --offline" : "")}});
  print_sections(sections);
}

int pack_source(const Arguments& arguments) {
  const fs::path output = required_output_path(arguments, "reprobox pack 3f9a61c20b7e -o bug.tar.gz");
  Resources resources = open_resources(arguments);
  const Record record = record_to_pack(resources, arguments);
  Redactor redactor = redactor_for(arguments);
  Packed packed{output, for_sharing(record, resources.store(), redactor), redactor.hidden()};
  // The file's own name stays out, so that the bytes do not depend on it.
  const report::Contents contents =
      report::contents_of(packed.shared, resources.store(), {"BUNDLE.tar.gz", packed.hidden});
  const Packing packing{arguments.has("full"), {{"README.md", report::bundle_readme(contents)}}};
  write_output(output, [&](int fd) { packed.files = write_bundle(packed.shared, resources.store(), fd, packing); });
  if (!arguments.has("no-check")) packed.check = check_replay(resources, record, packed.shared, redactor);
  const bool prints_sections = !is_stdout(output) && !arguments.has("json");
  if (prints_sections) print_packed(packed, arguments);
  if (!is_stdout(output) && !prints_sections) print_packed_json(packed);
  tell_hidden(redactor, packed.shared, packed.check.reproduces == true);
  warn_of_histories(packed.shared.not_searched);
  if (packed.check.reproduces == false)
    progress::warn(prints_sections ? "this bundle does not reproduce; see Check above"
                                   : join(packed.check.sentences, "\n"));
  if (const std::string suffix = to_lower(output.extension().native());
      !suffix.empty() && suffix != ".gz" && suffix != ".tgz")
    progress::warn(fmt::format("a bundle is a .tar.gz file, which other programs may not open as {}", suffix));
  return exit_success;
}

}  // namespace

Command pack_command() {
  const Options own{{"full", "", "add the package files, so that it replays offline"},
                    {"minimal", "", "first drop the variables, files and packages that the failure does not need"},
                    {"no-check", "", "do not run it to check that it still reproduces with its secrets hidden"}};
  return {.name = "pack",
          .summary = "write a bundle to attach to a bug report",
          .usages = {"SOURCE -o FILE.tar.gz"},
          .fewest_operands = 1,
          .most_operands = 1,
          .options = combined(
              {own, sharing_options("FILE", "the bundle to write"), trial_options(), grant_options(), json_option()}),
          .examples = {"reprobox pack 3f9a61c20b7e -o bug.tar.gz",
                       "reprobox pack manifest.yaml --minimal --full -o bug.tar.gz"},
          .run = pack_source};
}

}  // namespace reprobox::cli
