#include "images/vm/marked_stream.hpp"

#include "sandbox/base/units.hpp"

namespace reprobox::images {

void MarkedStream::add(std::string_view bytes) {
  constexpr std::size_t digits = 3;
  if (status_) return;
  held_ += bytes;
  std::size_t certain = held_.find(marker_);
  if (certain == std::string::npos) {
    certain = held_.rfind(marker_.front());
    if (certain == std::string::npos || !marker_.starts_with(held_.substr(certain))) certain = held_.size();
  }
  if (certain > 0) sink_(std::string_view(held_).substr(0, certain));
  held_.erase(0, certain);
  if (held_.size() < marker_.size() + digits) return;
  status_ = static_cast<int>(parse_number(held_.substr(marker_.size(), digits)).value_or(255));
}

}  // namespace reprobox::images
