#include "runner/secrets/redactor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace reprobox {
namespace {

constexpr std::string_view url_label = "the password in a URL";

// In postgres://postgres:postgres@db the password is also a word that the script needs.
bool repeats_in_url(std::string_view text, const Replacement& password) {
  const std::string_view value = text.substr(password.begin, password.end - password.begin);
  return text.substr(0, password.begin).ends_with(fmt::format("/{}:", value));
}

}  // namespace

Redactor::Redactor(const Strings& kept) {
  for (const std::string& name : kept) kept_names_.insert(to_upper(name));
}

bool Redactor::hides(const std::string& variable) const {
  return is_secret_name(variable) && !kept_names_.contains(to_upper(variable));
}

void Redactor::learn_value(const std::string& value, const std::string& label) {
  for (const std::string& spelling : spellings_of(value)) labels_.emplace(spelling, label);
}

void Redactor::learn_variable(const std::string& name, const std::string& value) {
  if (kept_names_.contains(to_upper(name))) {
    for (const Replacement& password : find_url_secrets(value)) {
      kept_values_.insert(value.substr(password.begin, password.end - password.begin));
    }
    return;
  }
  if (hides(name)) learn_value(value, name);
  if (hides(name) && !value.empty() && !is_distinctive(value) && !value.starts_with(redacted))
    plain_secrets_.emplace(name, value);
  learn_text(value);
}

void Redactor::learn_text(std::string_view text) {
  for (const Replacement& password : find_url_secrets(text)) {
    if (repeats_in_url(text, password)) continue;
    learn_value(std::string(text.substr(password.begin, password.end - password.begin)), std::string(url_label));
  }
  for (const auto& [name, value] : find_assignments(text)) {
    if (hides(name)) learn_value(value, name);
  }
}

std::vector<Replacement> Redactor::replacements(std::string_view text) {
  std::vector<Replacement> found;
  const auto add = [&](std::vector<Replacement> more, std::string_view label) {
    for (Replacement& one : more) {
      one.label = label;
      const std::string value(text.substr(one.begin, one.end - one.begin));
      if (label != url_label || !kept_values_.contains(value)) found.push_back(std::move(one));
    }
  };
  for (const auto& [secret, label] : labels_) add(find_secret(text, secret), label);
  for (const auto& [name, value] : plain_secrets_) add(find_after_name(text, name, value), name);
  add(find_url_secrets(text), url_label);
  std::ranges::move(machine_.find(text), std::back_inserter(found));
  std::ranges::stable_sort(found, [](const Replacement& a, const Replacement& b) {
    return std::tie(a.begin, b.end) < std::tie(b.begin, a.end);
  });
  return found;
}

std::string Redactor::rewrite(std::string_view text, bool keep_length) {
  std::string result;
  std::size_t done = 0;
  for (Replacement& one : replacements(text)) {
    if (one.end <= done) continue;
    // Where two overlap, the second takes what the first left of it.
    one.begin = std::max(one.begin, done);
    if (keep_length) {
      // A few bytes turn up in machine code by chance.
      if (one.end - one.begin < 6 && one.begin != done) continue;
      one.text.resize(one.end - one.begin, one.padding);
    }
    result.append(text.substr(done, one.begin - done)).append(one.text);
    done = one.end;
    hidden_.insert(one.label);
  }
  return result.append(text.substr(done));
}

std::string Redactor::text(std::string_view text) { return rewrite(text, false); }

std::string Redactor::file(std::string_view content) {
  return rewrite(content, content.find('\0') != std::string::npos);
}

std::string Redactor::variable(const std::string& name, const std::string& value) {
  if (kept_names_.contains(to_upper(name))) return value;
  if (!hides(name) || value.empty()) return text(value);
  hidden_.insert(name);
  return std::string(redacted);
}

// NOLINTNEXTLINE(misc-no-recursion): parse_json limits the depth
Json Redactor::json(const Json& value) {
  if (value.is_string()) return text(value.get_ref<const std::string&>());
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    if (value.is_array()) {
      result.push_back(json(item));
    } else if (key == "env" && item.is_object()) {
      Json& variables = result[key] = item;
      for (const auto& [name, setting] : item.items()) {
        if (setting.is_string()) variables[name] = variable(name, setting.get<std::string>());
      }
    } else {
      result[contains(key, "/") ? text(key) : key] = json(item);
    }
  }
  return result;
}

std::string Redactor::notice() const {
  if (hidden_.empty()) return {};
  const bool has_variables =
      std::ranges::any_of(hidden_, [](const std::string& label) { return !contains(label, " "); });
  return printable_line(
      fmt::format("Hid {}.{}", listed(hidden()), has_variables ? " --keep-secret NAME keeps a variable's value." : ""));
}

}  // namespace reprobox
