#include "images/build/ecosystems.hpp"

#include <algorithm>

#include "images/apt/apt.hpp"
#include "images/conda/conda.hpp"
#include "images/pip/pip.hpp"
#include "images/roots/roots.hpp"

namespace reprobox::images {

const std::vector<Ecosystem>& ecosystems() {
  static const std::vector<Ecosystem> table{
      {.name = "apt",
       .equals = "=",
       .make = [](Context& context, Roots& roots) { return make_apt(context, roots.official_images()); }},
      {.name = "conda",
       .equals = "=",
       .shows_build = true,
       .source_options = {"--channel"},
       .make = [](Context& context, Roots&) { return make_conda(context); }},
      {.name = "pip",
       .equals = "==",
       .source_options = split("--index-url --extra-index-url --find-links --trusted-host --no-index --no-binary "
                               "--only-binary"),
       .make = [](Context& context, Roots&) { return make_pip(context); }},
  };
  return table;
}

const Ecosystem* find_ecosystem(std::string_view name) {
  const auto found = std::ranges::find(ecosystems(), name, &Ecosystem::name);
  return found == ecosystems().end() ? nullptr : &*found;
}

const Ecosystem& ecosystem_named(std::string_view name) {
  if (const Ecosystem* found = find_ecosystem(name)) return *found;
  throw Error(Fault::input, fmt::format("'{}' is not a package manager that reprobox knows", printable_line(name, 40)),
              fmt::format("It knows {}.", listed(manager_names())));
}

Strings manager_names() {
  Strings names;
  for (const Ecosystem& ecosystem : ecosystems()) names.emplace_back(ecosystem.name);
  return names;
}

}  // namespace reprobox::images
