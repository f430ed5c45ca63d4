// The name of one difference, such as env:PATH or os, taken apart once.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {

// Each has a row in delta_kinds.cpp.
enum class DeltaKind {
  env,
  file,
  git,
  limit,
  system,
  syscall,
  machine,
  sysctl,
  cpu,
  setup,
  script,
  os,
  arch,
  apt,
  conda,
  pip,
  unknown
};

class DeltaId {
 public:
  DeltaId() = default;
  explicit DeltaId(std::string text);
  DeltaId(const char* text) : DeltaId(std::string(text)) {}
  // A kind with one delta, such as `os`, takes no name.
  explicit DeltaId(DeltaKind kind, std::string_view name = {});

  DeltaKind kind() const { return kind_; }
  // "PATH" of env:PATH. Empty for a kind with one delta.
  std::string name() const { return text_.substr(name_start_); }
  const std::string& text() const { return text_; }

  bool is_package() const;
  // The package manager's name, for a package.
  std::string manager() const;

  bool operator==(const DeltaId& other) const { return text_ == other.text_; }
  std::strong_ordering operator<=>(const DeltaId& other) const { return text_.compare(other.text_) <=> 0; }

 private:
  std::string text_;
  DeltaKind kind_ = DeltaKind::unknown;
  std::size_t name_start_ = 0;
};

using DeltaIds = std::vector<DeltaId>;

REPROBOX_DECLARE_JSON(DeltaId);

DeltaId package_id(std::string_view manager, std::string_view name);
DeltaIds ids_of(const Strings& texts);
Strings texts_of(const DeltaIds& ids);
bool holds(const DeltaIds& ids, const DeltaId& id);

}  // namespace reprobox
