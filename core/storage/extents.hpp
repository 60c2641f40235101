#pragma once

#include <string>

#include <sycl/detail/access_core.hpp>

#include "memory/record.hpp"

/// From SYCL's ranges of elements to the memory layer's ranges of bytes.
namespace sycl::detail {

/// Such as `{4, 8}`, without the leading extents of 1 that padding adds.
std::string extents_text(const std::size_t (&extents)[3], const access_shape& shape);

/// The bytes of the shape's whole extent; errc::invalid if they cannot be counted. `what` is its owner.
std::size_t checked_bytes(const access_shape& shape, const char* what);

/// errc::invalid unless the shape's range, at its offset, lies within its extent.
void check_bounds(const access_shape& shape, const char* what);

/// The accessed bytes, counted from the start of the extent.
sluice::memory::Box box_of(const access_shape& shape);

/// At the host; the caller sets another site.
sluice::memory::Requirement requirement_of(const access_request& request, source_location where);

}  // namespace sycl::detail
