#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <string>
#include <string_view>

#include "tools/compiler/passes/ir.hpp"
#include "tools/compiler/support/failure.hpp"

namespace sluice::compiler::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Fails the test if the module is not valid.
inline void expect_valid(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream out(faults);
  EXPECT_FALSE(llvm::verifyModule(module, &out)) << faults;
}

inline std::unique_ptr<llvm::Module> parse(std::string_view text) {
  auto module = parse_module(text);
  expect_valid(*module);
  return module;
}

/// Also checks that the module is valid.
inline std::string text_of(const llvm::Module& module) {
  expect_valid(module);
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

}  // namespace sluice::compiler::test
