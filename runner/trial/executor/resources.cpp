#include "runner/trial/executor/resources.hpp"
#include "images/vm/machines.hpp"
#include "runner/trial/executor/machine.hpp"

namespace reprobox {

Resources::Resources(images::Store store, images::Grants grants, bool offline)
    : store_(std::move(store)),
      launcher_([this] { return store_.scratch(); }, images::make_machines(store_)),
      builder_({store_, launcher_, std::move(grants), offline}),
      records_(store_) {}

void pin_own_side(images::Builder& builder, const Manifest& manifest, std::optional<images::Lock>& lock) {
  // The kernels come first, since resolving packages may need a guest.
  images::KernelPins kernels = prepare_machines(builder, manifest, lock ? lock->kernels : images::KernelPins());
  if (!lock) lock = {builder.resolve(manifest.own.request)};
  lock->kernels = std::move(kernels);
}

void pin_both_sides(images::Builder& builder, const Manifest& manifest, std::optional<images::Lock>& lock) {
  pin_own_side(builder, manifest, lock);
  if (!lock->baseline && manifest.baseline && manifest.baseline->request != manifest.own.request) {
    lock->baseline = builder.resolve(manifest.baseline->request);
  }
}

}  // namespace reprobox
