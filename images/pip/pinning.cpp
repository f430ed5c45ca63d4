#include "images/pip/pinning.hpp"

#include "images/pip/line.hpp"

namespace reprobox::images::pip {

std::string project_named_in(std::string_view spec) {
  if (is_option_line(spec)) return "";
  const Requirement requirement = parse_requirement(std::string(spec));
  if (!requirement.name.empty()) return normal_name(requirement.name);
  const std::string file = fs::path(requirement.location.substr(0, requirement.location.find('#'))).filename();
  return normal_name(file.substr(0, file.ends_with(".whl") ? file.find('-') : file.rfind('-')));
}

// A constraint holds a build tool too, unless the build rules that release out. A build constraint always does.
Strings with_pin(const Strings& specs, const Pin& pin) {
  Strings kept;
  Strings extras;
  for (const std::string& spec : specs) {
    if (is_option_line(spec)) {
      const Option option = parse_options(spec).front();
      const bool limits_it = holds_a_constraint(option.name) && project_named_in(option.value) == pin.name &&
                             (option.name == constraint_option ? pin.installed : pin.builds);
      if (!limits_it && option.name != "--require-hashes") kept.push_back(spec);
    } else if (pin.installed && project_named_in(spec) == pin.name) {
      for (const std::string& extra : split(parse_requirement(spec).extras, "[, ]")) add_once(extras, extra);
    } else {
      kept.push_back(spec);
    }
  }
  if (pin.spec.empty()) return kept;
  if (pin.installed) {
    Requirement requirement = parse_requirement(pin.spec);
    if (!extras.empty()) requirement.extras = "[" + join(extras, ",") + "]";
    kept.push_back(text_of(requirement));
  }
  if (pin.builds) {
    kept.push_back(text_of(Option{std::string(pin.installed ? constraint_option : build_constraint_option), pin.spec}));
  }
  return kept;
}

}  // namespace reprobox::images::pip
