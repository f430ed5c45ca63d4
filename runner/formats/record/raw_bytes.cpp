#include "runner/formats/record/raw_bytes.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <iterator>

namespace reprobox {
namespace {

namespace utf = boost::locale::utf;
using Utf8 = utf::utf_traits<char>;

constexpr utf::code_point first_escape = 0x10fe00;

bool is_escape(utf::code_point point) { return point >= first_escape + 0x80 && point <= first_escape + 0xff; }
bool is_malformed(utf::code_point point) { return point == utf::illegal || point == utf::incomplete; }

bool is_utf8(const std::string& text) {
  for (auto next = text.begin(); next != text.end();) {
    if (is_malformed(Utf8::decode(next, text.end()))) return false;
  }
  return true;
}

std::string escaped_text(const std::string& text) {
  std::string result;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const utf::code_point point = Utf8::decode(next, text.end());
    if (is_malformed(point) || is_escape(point)) {
      Utf8::encode(first_escape + static_cast<unsigned char>(*start), std::back_inserter(result));
      next = start + 1;
    } else {
      result.append(start, next);
    }
  }
  return result;
}

std::string restored_text(const std::string& text) {
  std::string result;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    if (const utf::code_point point = Utf8::decode(next, text.end()); is_escape(point)) {
      result += static_cast<char>(point - first_escape);
    } else {
      result.append(start, next);
    }
  }
  return result;
}

// parse_json bounds the depth.
Json with_each_text(const Json& value, std::string (*change)(const std::string&)) {
  if (value.is_string()) return change(value.get_ref<const std::string&>());
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& item : value.items()) {
    Json& place = value.is_array() ? result.emplace_back() : result[change(item.key())];
    place = with_each_text(item.value(), change);
  }
  return result;
}

}  // namespace

bool has_raw_bytes(const Json& value) {
  if (value.is_string()) return !is_utf8(value.get_ref<const std::string&>());
  if (value.is_array()) return std::any_of(value.begin(), value.end(), has_raw_bytes);
  return value.is_object() && std::ranges::any_of(value.get_ref<const Json::object_t&>(), [](const auto& entry) {
           return !is_utf8(entry.first) || has_raw_bytes(entry.second);
         });
}

Json escape_raw_bytes(const Json& value) { return with_each_text(value, escaped_text); }

Json restore_raw_bytes(const Json& value) { return with_each_text(value, restored_text); }

}  // namespace reprobox
