#pragma once

#include "opencl.hpp"
#include "spirv.hpp"

namespace test_driver {

struct Module : Object {
  static constexpr const char* name = "module";

  std::vector<std::uint32_t> spirv;
  std::vector<Signature> signatures;
  std::shared_ptr<opencl::Program> program;
};

/// Answers a two-step query for text or for a binary.
inline void give_bytes(std::span<const std::byte> content, std::size_t* size, void* out) {
  if (out) {
    forbid(*size < content.size(), ZE_RESULT_ERROR_INVALID_SIZE, "there is no room for a query's answer");
    std::ranges::copy(content, static_cast<std::byte*>(out));
  }
  *size = content.size();
}

inline void give_text(const std::string& text, std::size_t* size, char* out) {
  give_bytes(std::as_bytes(std::span(text.c_str(), text.size() + 1)), size, out);
}

}  // namespace test_driver
