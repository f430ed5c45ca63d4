// JSON for the files that outlive a release. Each key is spelt out, so renaming a member cannot change a format.
#pragma once

#include <fmt/core.h>

#include <string>

#include "sandbox/base/error.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox {

class KeyWriter {
 public:
  explicit KeyWriter(Json& out) : out_(out) { out = Json::object(); }

  // Always written, and a document without it is refused.
  template <typename Value>
  void required(const char* key, const Value& value) {
    out_[key] = value;
  }
  // Always written, but it may be absent: an earlier release did not write it.
  template <typename Value>
  void added(const char* key, const Value& value) {
    out_[key] = value;
  }
  // Left out while it is null, false or empty.
  template <typename Value>
  void optional(const char* key, const Value& value) {
    Json json = value;
    const bool is_blank = json.empty() || json == false || (json.is_string() && json.get_ref<std::string&>().empty());
    if (!is_blank) out_[key] = std::move(json);
  }

 private:
  Json& out_;
};

// Throws an input fault that names the key. The caller adds the file.
class KeyReader {
 public:
  explicit KeyReader(const Json& in) : in_(in.get_ref<const Json::object_t&>()) {}

  template <typename Value>
  void required(const char* key, Value& value) const {
    if (!in_.contains(key)) throw Error(Fault::input, fmt::format("the key `{}` is missing", key));
    optional(key, value);
  }
  template <typename Value>
  void added(const char* key, Value& value) const {
    optional(key, value);
  }
  template <typename Value>
  void optional(const char* key, Value& value) const {
    if (const auto found = in_.find(key); found != in_.end()) found->second.get_to(value);
  }

 private:
  const Json::object_t& in_;
};

}  // namespace reprobox

// Defines to_json and from_json from one list, which follows as a body: { keys.required("runs", value.runs); }
#define REPROBOX_JSON_KEYS(Type)                                                                              \
  template <typename Keys, typename Value>                                                                    \
  static void each_key(const Type* /*tag*/, Keys&& keys, Value& value);                                       \
  void to_json(reprobox::Json& out, const Type& value) { each_key(&value, reprobox::KeyWriter(out), value); } \
  void from_json(const reprobox::Json& in, Type& value) { each_key(&value, reprobox::KeyReader(in), value); } \
  template <typename Keys, typename Value>                                                                    \
  static void each_key(const Type* /*tag*/, Keys&& keys, Value& value)
