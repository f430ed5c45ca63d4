#include "runner/model/trial.hpp"

namespace reprobox {

Trial own_trial(const Manifest& manifest, const std::optional<images::Lock>& lock) {
  return {lock ? std::make_shared<images::Pins>(lock->own) : nullptr, manifest.own.environment, manifest.timeout};
}

Trial good_trial(const Manifest& manifest, const std::optional<images::Lock>& lock) {
  return {lock ? std::make_shared<images::Pins>(lock->baseline.value_or(lock->own)) : nullptr,
          good_side(manifest).environment, manifest.timeout};
}

}  // namespace reprobox
