#pragma once

#include <string>
#include <string_view>

/// Changes to a device pass's preprocessed text, for what programs write and stock clang does not take.
namespace sluice::compiler {

/// clang takes its attribute only at the start of a declaration, while programs write `extern SYCL_EXTERNAL`.
std::string with_external_marks_first(std::string text);

/// Whether the name of one of SYCL's attributes is among the words of any text.
bool mentions_sycl_attribute(std::string_view text);

/// clang drops SYCL's attributes, so each gets an `annotate` attribute for company, whose arguments clang
/// evaluates in every instantiation: see sycl_attributes.hpp. Lines stay as they are, and so does a text
/// without such attributes.
std::string with_annotations(std::string text);

}  // namespace sluice::compiler
