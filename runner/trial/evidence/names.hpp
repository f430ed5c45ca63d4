// Names of functions and libraries, reduced to what stays the same from one build to the next.
#pragma once

#include <string>
#include <string_view>

namespace reprobox::evidence {

// "shop::Cart::add" for "void shop::Cart<int>::add(int const&) const"
std::string short_function(std::string_view function);

std::string file_name(std::string_view path);
std::string folder_name(std::string_view path);

// "libssl" for /lib/libssl.so.3 and libssl-1a2b3c4d.so.1.1, "python" for python3.11
std::string library_family(std::string_view path);

// The C and C++ libraries and the loader, which report a crash far more often than they cause one.
bool is_runtime(std::string_view module);

// malloc, operator delete and their like
bool is_allocation(std::string_view function);

}  // namespace reprobox::evidence
