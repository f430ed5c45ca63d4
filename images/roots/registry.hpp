// Images in a registry, through skopeo, which brings the user's logins, mirrors and signature policy.
#pragma once

#include <string>

#include "images/manager/manager.hpp"
#include "images/roots/oci.hpp"

namespace reprobox::images {

struct ImageReference {
  std::string repository;  // with its registry, if one was named
  std::string tag;
  std::string sha256;

  std::string text() const;
  std::string registry() const;  // HOST[:PORT]
};

// Reads [HOST[:PORT]/]NAME[:TAG][@sha256:HASH]. Anything else is an input fault.
ImageReference read_reference(const std::string& text);

// Both of these ask for the grants that they need, and only if they contact a host.

// The image's config, layer-001 and so on, and its manifest, whose hash is its digest. Downloads only manifests.
Packages pin_image(const ImageReference& reference, const std::string& arch, Context& context);

// By digest, wherever the tag has moved since.
void fetch_image(const ImageReference& reference, const Packages& pinned, Context& context);

// Goes by the pinned manifest alone.
ImageFiles image_in_store(const Packages& pinned, Store& store);

}  // namespace reprobox::images
