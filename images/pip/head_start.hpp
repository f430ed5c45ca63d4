// Uses the time in which the side's Python is being installed.
#pragma once

#include <thread>

#include "images/pip/host_pip.hpp"

namespace reprobox::images::pip {

// Resolving needs facts that only the installed Python can give. They are nearly always those that the pins suggest, so
// this resolves for a guess of them and downloads the result. Nothing of that is believed: the real resolution merely
// finds its pages and files at hand. The object waits for the work when it goes. One that goes at once has done none.
class HeadStart {
 public:
  HeadStart(HostPip& host, const Pins& pins, const Strings& specs, const std::string& as_of);

 private:
  std::jthread thread_;
};

}  // namespace reprobox::images::pip
