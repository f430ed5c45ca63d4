// A guest's output up to a marker, which three digits follow.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace reprobox::images {

class MarkedStream {
 public:
  // The marker's first byte occurs in it once. `sink` gets all that comes before it, as soon as that is certain.
  MarkedStream(std::string marker, std::function<void(std::string_view)> sink)
      : marker_(std::move(marker)), sink_(std::move(sink)) {}

  void add(std::string_view bytes);
  // The number after the marker, once it has come.
  std::optional<int> status() const { return status_; }

 private:
  std::string marker_;
  std::function<void(std::string_view)> sink_;
  std::string held_;
  std::optional<int> status_;
};

}  // namespace reprobox::images
