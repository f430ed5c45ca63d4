#include "runner/model/delta_id.hpp"

#include <algorithm>

#include "runner/model/delta_kinds.hpp"

namespace reprobox {

DeltaId::DeltaId(std::string text) : text_(std::move(text)) {
  const std::string_view prefix = std::string_view(text_).substr(0, text_.find(':'));
  const auto row = std::ranges::find(delta_kinds(), prefix, &KindRow::prefix);
  if (row == delta_kinds().end()) return;
  kind_ = row->kind;
  name_start_ = std::min(prefix.size() + 1, text_.size());
}

DeltaId::DeltaId(DeltaKind kind, std::string_view name) : text_(row_of(kind).prefix), kind_(kind) {
  if (row_of(kind).shape != KindShape::single) text_ += ':';
  name_start_ = text_.size();
  text_ += name;
}

bool DeltaId::is_package() const { return row_of(kind_).shape == KindShape::packages; }

std::string DeltaId::manager() const { return std::string(row_of(kind_).prefix); }

void to_json(Json& out, const DeltaId& value) { out = value.text(); }

void from_json(const Json& in, DeltaId& value) { value = DeltaId(in.get<std::string>()); }

DeltaId package_id(std::string_view manager, std::string_view name) {
  return DeltaId(std::string(manager).append(":").append(name));
}

DeltaIds ids_of(const Strings& texts) { return {texts.begin(), texts.end()}; }

Strings texts_of(const DeltaIds& ids) {
  Strings texts(ids.size());
  std::ranges::transform(ids, texts.begin(), &DeltaId::text);
  return texts;
}

bool holds(const DeltaIds& ids, const DeltaId& id) { return std::ranges::find(ids, id) != ids.end(); }

}  // namespace reprobox
