// Versions as libraries and runtimes print their own: show_versions(), sessionInfo(), `java -version` and the like.
#include <re2/re2.h>

#include <array>
#include <map>

#include "images/pip/line.hpp"
#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {
namespace {

// Such tables name what is imported, which is not always what is installed.
std::string distribution_of(const std::string& module) {
  static const std::map<std::string, std::string> renamed{{"attr", "attrs"},
                                                          {"bs4", "beautifulsoup4"},
                                                          {"cv2", "opencv-python"},
                                                          {"dateutil", "python-dateutil"},
                                                          {"iris", "scitools-iris"},
                                                          {"lxml-etree", "lxml"},
                                                          {"nio", "pynio"},
                                                          {"odf", "odfpy"},
                                                          {"pil", "pillow"},
                                                          {"psycopg2", "psycopg2-binary"},
                                                          {"pytorch", "torch"},
                                                          {"skimage", "scikit-image"},
                                                          {"sklearn", "scikit-learn"},
                                                          {"snappy", "python-snappy"},
                                                          {"yaml", "pyyaml"},
                                                          {"zmq", "pyzmq"}};
  const std::string name = images::pip::normal_name(module);
  return renamed.contains(name) ? renamed.at(name) : name;
}

std::string leading_version(const std::string& value) {
  static const RE2 leading(R"(^v?(\d+(?:\.\d+)+[\w.+!]*?)\.?(?:$|[\s,(]))");
  std::string version;
  RE2::PartialMatch(value, leading, &version);
  return version;
}

bool take_runtime(Cursor& cursor, const std::string& package, std::string version, bool hinted) {
  if (package == "openjdk") RE2::Replace(&version, R"(^1\.8\.0_)", "8.0.");
  return cursor.found(form::runtime, {"conda", package, package + "=" + version, "", hinted});
}

bool take_table_row(Cursor& cursor, const std::string& key, const std::string& value) {
  static const RE2 native("(?i)lib(hdf5|netcdf)|geos|gdal|proj"), other("(?i)commit|os-release|version");
  const std::string name = to_lower(key), version = leading_version(value);
  if (std::string python; name == "python" && RE2::PartialMatch(value, R"(^(\d\.\d+\.\d+))", &python)) {
    return cursor.found(form::show_versions, {"python", "", python, "", false});
  }
  if (key == "LANG" || key == "LC_ALL") {
    return value == "None" || value.empty() ? cursor.heading(form::show_versions)
                                            : cursor.found(form::show_versions, {"env", key, value, "", false});
  }
  if (name == "os" || name == "machine" || name == "platform") {
    if (RE2::PartialMatch(value, "^(Darwin|macOS|Windows)"))
      return take_system(cursor, form::show_versions, value, false);
    if (contains(value, "x86_64")) add_platform(cursor.entry, "linux-64");
    if (contains(value, "aarch64")) add_platform(cursor.entry, "linux-aarch64");
  }
  if (version.empty() || contains(key, " ") || RE2::FullMatch(key, other)) return cursor.heading(form::show_versions);
  if (RE2::FullMatch(key, native))
    return cursor.leave_out(form::show_versions, "a C library, which wheels bring along");
  return take_requirement(cursor, form::show_versions, distribution_of(key) + "==" + version);
}

bool take_r_packages(Cursor& cursor) {
  static const RE2 item(R"(([A-Za-z][A-Za-z0-9.]*)_(\d[\d.-]*))");
  static const RE2 part_of_r(
      "base|compiler|datasets|graphics|grDevices|grid|methods|parallel|splines|stats4?|tcltk|tools|utils");
  for (const std::string& word : split(cursor.text())) {
    std::string name, version;
    if (!RE2::FullMatch(word, item, &name, &version) || RE2::FullMatch(name, part_of_r)) continue;
    take_conda_package(cursor, form::session_info, "r-" + name, replace_all(version, "-", "_"), "", "");
  }
  return cursor.heading(form::session_info);
}

bool take_r_locale(Cursor& cursor) {
  static const RE2 setting(R"((LC_[A-Z]+)=(C|POSIX|C\.UTF-8|[a-z]{2,3}_[A-Z]{2}[\w.@-]*))");
  for (const std::string& word : split(cursor.text(), " ;")) {
    std::string name, value;
    if (RE2::FullMatch(word, setting, &name, &value)) cursor.found(form::session_info, {"env", name, value, "", false});
  }
  return cursor.heading(form::session_info);
}

}  // namespace

bool read_show_versions(Cursor& cursor) {
  static const RE2 title(
      R"((?i)INSTALLED VERSIONS|SYSTEM INFO|GEOS, GDAL, PROJ INFO|PYTHON DEPENDENCIES:?|Python deps:|)"
      R"(-+ ?(Version info|(Optional|Required) dependencies) ?-+)");
  static const RE2 rule("-{4,}"), row(R"(([A-Za-z][\w. -]*?)\s*:\s*(.*)|([a-z][\w.]*)\s\s+(\d\S*|<not installed>))");
  const bool starts_scikit_learns = cursor.text() == "System:" && cursor.near(1).starts_with("python:");
  const bool is_title = RE2::FullMatch(cursor.text(), title) && !RE2::PartialMatch(cursor.near(1), "==");
  if (is_title || starts_scikit_learns) return cursor.heading(form::show_versions);
  if (!cursor.in(form::show_versions)) return false;
  if (RE2::FullMatch(cursor.text(), rule)) return cursor.heading(form::show_versions);
  std::string key, value, spaced_key, spaced_value;
  if (!RE2::FullMatch(cursor.text(), row, &key, &value, &spaced_key, &spaced_value)) return false;
  if (value.empty() && contains(key, " ")) return false;  // "This one works:"
  return take_table_row(cursor, key + spaced_key, value + spaced_value);
}

bool read_session_info(Cursor& cursor) {
  static const RE2 release(R"(R version (\d\.\d+\.\d+)\b.*\(\d{4}-.*)"), commented(R"(^#[>#] *)");
  static const RE2 section("(locale|attached base packages|other attached packages|loaded via a namespace.*):");
  static const RE2 detail(
      "(Platform|Running under|time zone|Matrix products|BLAS|LAPACK|BLAS/LAPACK|tzcode source): +(.*)");
  std::string text = cursor.text(), key, value;
  RE2::Replace(&text, commented, "");  // as reprex and knitr print it
  if (RE2::FullMatch(text, release, &value))
    return take_conda_package(cursor, form::session_info, "r-base", value, "", "");
  if (RE2::FullMatch(text, section, &key) && (key != "locale" || cursor.in(form::session_info))) {
    cursor.state.section = key;
    return cursor.heading(form::session_info);
  }
  if (!cursor.in(form::session_info)) return false;
  if (text.starts_with('[')) return cursor.state.section == "locale" ? take_r_locale(cursor) : take_r_packages(cursor);
  if (!text.empty() && !RE2::FullMatch(text, detail, &key, &value)) return false;
  if (key == "Running under") return take_system(cursor, form::session_info, value, false);
  if (key == "time zone") return cursor.found(form::session_info, {"env", "TZ", value, "", false});
  if (key == "Platform" && contains(value, "linux")) {
    add_platform(cursor.entry, value.starts_with("x86_64") ? "linux-64" : "linux-" + value.substr(0, value.find('-')));
  }
  return cursor.heading(form::session_info);
}

bool read_runtime(Cursor& cursor) {
  static const std::array<std::pair<const char*, RE2>, 9> banners{{
      {"openjdk", R"re((?:openjdk|java) version "(\d[\d._]*)[^"]*".*)re"},
      {"openjdk", R"((?:openjdk|java) (\d[\d.]*) \d{4}-\d\d-\d\d.*)"},
      {"nodejs", R"((?i)node(?:\.?js)? v(\d+\.\d+\.\d+))"},
      {"go", R"(go version go(\d[\d.]*) \w+/\w+)"},
      {"rust", R"(rustc (\d\.\d+\.\d+) \(.*)"},
      {"ruby", R"(ruby (\d\.\d+\.\d+)(?:p\d+)? \(.*)"},
      {"perl", R"(This is perl .*\(v(\d[\d.]*)\).*)"},
      {"julia", R"((?i)julia version (\d\.\d+\.\d+))"},
      {"php", R"(PHP (\d\.\d+\.\d+)\S* \(cli\).*)"},
  }};
  static const RE2 asks_node(R"(node(js)? (-v|--version)\b.*)"), answer(R"(v(\d+\.\d+\.\d+))");
  std::string version;
  for (const auto& [package, banner] : banners) {
    if (RE2::FullMatch(cursor.text(), banner, &version)) return take_runtime(cursor, package, version, false);
  }
  if (!RE2::FullMatch(cursor.text(), answer, &version)) return false;
  std::size_t above = cursor.at;
  while (above > 0 && cursor.lines[above - 1].text.empty()) --above;
  return above > 0 && RE2::FullMatch(cursor.lines[above - 1].text, asks_node) &&
         take_runtime(cursor, "nodejs", version, false);
}

bool take_version_field(Cursor& cursor, const std::string& name, const std::string& value) {
  static const std::map<std::string, std::string> runtimes{
      {"node", "nodejs"}, {"node.js", "nodejs"}, {"nodejs", "nodejs"}, {"java", "openjdk"}, {"jdk", "openjdk"},
      {"go", "go"},       {"rust", "rust"},      {"ruby", "ruby"},     {"r", "r-base"},     {"julia", "julia"}};
  static const RE2 versioned(R"(([\w.-]+)( version)?|version of ([\w.-]+))");
  std::string subject, says_version, other_subject;
  const std::string version = leading_version(value);
  if (version.empty() || !RE2::FullMatch(name, versioned, &subject, &says_version, &other_subject)) return false;
  subject += other_subject;
  if (runtimes.contains(subject)) return take_runtime(cursor, runtimes.at(subject), version, true);
  // A field may as well name a browser or a driver, and PyPI may have something else of that name.
  const std::string distribution = distribution_of(subject);
  for (const std::string& module : cursor.modules) {
    if (distribution_of(module) != distribution) continue;
    return cursor.found(form::field, {"pip", distribution, distribution + "==" + version, "", true});
  }
  return name != subject && subject != "python" &&
         cursor.leave_out(form::field, "no import or traceback shows that this is a Python package");
}

}  // namespace reprobox::pasted
