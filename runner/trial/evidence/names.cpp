#include "runner/trial/evidence/names.hpp"

#include <algorithm>
#include <array>

#include "sandbox/base/text.hpp"

namespace reprobox::evidence {

std::string short_function(std::string_view function) {
  const std::string text = replace_all(function, "(anonymous namespace)::", "");
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (depth == 0 && (name == "operator" || name.ends_with("::operator")) && !std::isalnum(letter) && letter != '_') {
      return name + text.substr(at, text.find('(', at + 1) - at);
    }
    if (letter == '<' || letter == '[' || letter == '(' || letter == '{') {
      if (depth++ == 0 && letter == '{') name += "{lambda}";
    } else if (letter == '>' || letter == ']' || letter == ')' || letter == '}') {
      depth = std::max(depth - 1, 0);
      // What follows the parameters is a qualifier, unless the name goes on to something local to the function.
      if (depth == 0 && letter == ')' && text.find("::", at) == std::string::npos) break;
    } else if (depth == 0 && letter == ' ') {
      if (text.compare(at, 8, " const::") == 0) {
        at += 5;
      } else {
        name.clear();  // that was the return type
      }
    } else if (depth == 0) {
      name += letter;
    }
  }
  // glibc's debug information knows its functions by their internal aliases.
  if (name.starts_with("__GI_")) name.erase(0, 5);
  return name.empty() || contains(text, ".(") ? text : name;
}

std::string file_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string folder_name(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

std::string library_family(std::string_view path) {
  const std::string name = file_name(path);
  std::string family = name.substr(0, name.find('.'));
  // A version or a wheel's hash after a dash.
  const std::size_t dash = family.rfind('-');
  if (dash != std::string::npos && family.find_first_not_of("0123456789abcdefr", dash + 1) == std::string::npos) {
    family.resize(dash);
  }
  family.resize(family.find_last_not_of("0123456789") + 1);
  return family.empty() ? name : family;
}

bool is_runtime(std::string_view module) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"libc.", "libc-2.", "libpthread", "libstdc++", "libc++", "libgcc_s", "ld-2.", "ld-linux", "ld-musl", "[vdso]"});
  const std::string name = file_name(module);
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_allocation(std::string_view function) {
  const std::string name = short_function(function);
  return name.starts_with("operator new") || name.starts_with("operator delete") || name == "free" || name == "cfree" ||
         name == "_int_free" || name == "__libc_free" || contains(name, "malloc") || name.ends_with("calloc") ||
         name.ends_with("realloc") || name.ends_with("memalign") || name == "aligned_alloc" || name.ends_with("valloc");
}

}  // namespace reprobox::evidence
