#include "images/build/lock_file.hpp"
#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/trial/executor/machine.hpp"

namespace reprobox::cli {
namespace {

std::size_t count_packages(const images::Pins& pins) {
  std::size_t count = pins.root.size();
  for (const auto& [manager, packages] : pins.packages) count += packages.size();
  return count;
}

// A manifest is resolved anew, whatever lock lies beside it. A record or a bundle keeps the packages that it ran with.
Source locked_source(Resources& resources, const std::string& name) {
  Source source = open_ignoring_lock_file(resources, name, Purpose::run);
  if (source.record) {
    pin_both_sides(resources.builder(), source.manifest, source.lock);
    return source;
  }
  const images::Request& own = source.manifest.own.request;
  const images::Request good = good_side(source.manifest).request;
  const bool fresh = !resources.builder().context().offline;
  images::KernelPins kernels = prepare_machines(resources.builder(), source.manifest, {});
  source.lock = {.own = resources.builder().resolve(own, fresh), .kernels = std::move(kernels)};
  if (good != own) source.lock->baseline = resources.builder().resolve(good, fresh);
  return source;
}

int write_lock(const Arguments& arguments) {
  Resources resources = open_resources(arguments);
  const Source source = locked_source(resources, arguments.operands[0]);
  const fs::path file = lock_file_of(source_file(arguments.operands[0]));
  write_file(file,
             images::lock_file_text(*source.lock, source.manifest.own.request, good_side(source.manifest).request));
  if (arguments.has("json")) {
    print_json({{"file", file.native()}, {"lock", source.lock}});
    return exit_success;
  }
  const auto& baseline = source.lock->baseline;
  print(fmt::format("Wrote {}: {}{}\n", printable_line(file.native()),
                    counted(count_packages(source.lock->own), "package"),
                    baseline ? fmt::format(", and {} for the baseline", count_packages(*baseline)) : ""));
  return exit_success;
}

}  // namespace

Command lock_command() {
  return {.name = "lock",
          .summary = "pin every package of both sides in NAME.lock.json",
          .usages = {"SOURCE"},
          .fewest_operands = 1,
          .most_operands = 1,
          .options = combined({grant_options(), json_option()}),
          .examples = {"reprobox lock manifest.yaml"},
          .run = write_lock};
}

}  // namespace reprobox::cli
