// Which hosts an image may make skopeo contact. Its name, and the image itself, may be a stranger's choice.
#pragma once

#include <string>

#include "images/pins/grants.hpp"
#include "images/roots/registry.hpp"

namespace reprobox::images {

// Docker Hub needs no grant, as PyPI and conda-forge need none. Nor do the registries that the user has configured.
void require_grant_for_registry(const ImageReference& reference, const Grants& grants);

// A manifest may give addresses of its own for its blobs ("foreign layers"), which skopeo tries first.
void require_grant_for_addresses(const ImageReference& reference, const std::string& manifest, const Grants& grants);

}  // namespace reprobox::images
