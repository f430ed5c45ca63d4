#include "images/kernels/request.hpp"
#include "images/vm/marked_stream.hpp"
#include "tests/support/support.hpp"

namespace reprobox::images {
namespace {

TEST(MarkedStream, FindsItsMarkerWhereverTheBytesAreCut) {
  const std::string output = "one \1EN two \1";
  const std::string all = output + "\1END042later";
  for (std::size_t size = 1; size <= all.size(); ++size) {
    std::string shown;
    MarkedStream stream("\1END", [&](std::string_view bytes) { shown += bytes; });
    for (std::size_t at = 0; at < all.size(); at += size) stream.add(std::string_view(all).substr(at, size));
    EXPECT_EQ(shown, output) << size;
    EXPECT_EQ(stream.status(), 42) << size;
  }
}

TEST(KernelNames, TellTheirFlavour) {
  EXPECT_EQ(flavour_in("linux-image-6.1.0-18-cloud-amd64"), "cloud-amd64");
  EXPECT_EQ(flavour_in("linux-image-6.12.48+deb13-arm64-16k"), "arm64-16k");
  EXPECT_EQ(flavour_in("linux-image-6.1.0-0.deb11.21-amd64"), "amd64");
  EXPECT_EQ(flavour_in("linux-image-cloud-amd64"), std::nullopt);
}

TEST(KernelNames, FollowTheOsWhereItHasOneThatBoots) {
  EXPECT_EQ(kernel_of_os("debian:bookworm"), "debian:bookworm");
  EXPECT_EQ(kernel_of_os("debian:buster"), "debian:bullseye");
  EXPECT_EQ(kernel_of_os("ubuntu:noble"), "debian:trixie");
  EXPECT_EQ(read_kernel_name(" Debian:11 "), "debian:bullseye");
}

}  // namespace
}  // namespace reprobox::images
