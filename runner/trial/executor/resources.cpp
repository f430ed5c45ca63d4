#include "runner/trial/executor/resources.hpp"

namespace reprobox {

Resources::Resources(images::Store store, images::Grants grants, bool offline)
    : store_(std::move(store)),
      launcher_([this] { return store_.scratch(); }),
      builder_({store_, launcher_, std::move(grants), offline}),
      records_(store_) {}

void pin_own_side(images::Builder& builder, const Manifest& manifest, std::optional<images::Lock>& lock) {
  if (!lock) lock = {builder.resolve(manifest.own.request)};
}

void pin_both_sides(images::Builder& builder, const Manifest& manifest, std::optional<images::Lock>& lock) {
  pin_own_side(builder, manifest, lock);
  if (!lock->baseline && manifest.baseline && manifest.baseline->request != manifest.own.request) {
    lock->baseline = builder.resolve(manifest.baseline->request);
  }
}

}  // namespace reprobox
