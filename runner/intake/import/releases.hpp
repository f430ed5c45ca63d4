// The Debian and Ubuntu releases that reports name, and the Python that each comes with.
#pragma once

#include <array>
#include <string_view>

namespace reprobox::pasted {

struct Release {
  std::string_view os;
  std::string_view codename;
  std::string_view number;
  std::string_view python;
};

constexpr std::string_view default_os = "debian:bookworm";

constexpr std::array<Release, 8> known_releases{{
    {"debian:buster", "buster", "10", "3.7.3"},
    {"debian:bullseye", "bullseye", "11", "3.9.2"},
    {"debian:bookworm", "bookworm", "12", "3.11.2"},
    {"debian:trixie", "trixie", "13", "3.13.5"},
    {"ubuntu:18.04", "bionic", "18.04", "3.6.9"},
    {"ubuntu:20.04", "focal", "20.04", "3.8.10"},
    {"ubuntu:22.04", "jammy", "22.04", "3.10.12"},
    {"ubuntu:24.04", "noble", "24.04", "3.12.3"},
}};

}  // namespace reprobox::pasted
