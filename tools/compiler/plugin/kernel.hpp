#pragma once

#include <clang/AST/DeclTemplate.h>

/// The plugin that sluice-c++ loads into clang, for what only the syntax tree can tell.
namespace sluice::compiler {

/// What a specialization of sycl::detail::kernel_identity says of a kernel.
struct Kernel {
  /// The function's type, unless the user gave a name.
  clang::QualType name;
  /// The user's lambda or function object.
  const clang::CXXRecordDecl* function;
  /// All that the device is given: the function, and any reductions.
  clang::QualType closure;
  /// In a device pass. A library may give its accessors a copy constructor on the host alone.
  bool is_trivially_copyable_on_device = false;

  bool is_named() const { return name->getAsCXXRecordDecl() != function; }
};

}  // namespace sluice::compiler
