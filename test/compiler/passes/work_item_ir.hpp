#pragma once

#include <llvm/IR/ValueSymbolTable.h>

#include "test/compiler/passes/ir_text.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/work_item.hpp"
#include "tools/compiler/targets/tbb/x86.hpp"

namespace sluice::compiler::test {

inline const vectorizer::VectorUnit& avx512() { return *x86_vector_units()[0]; }
inline const vectorizer::VectorUnit& sse2() { return *x86_vector_units()[2]; }

/// A kernel in one dimension. Its `body` starts in the block `start`, and has the pointer `%data`, the id
/// `%x`, and `%n`, which is the same for all work-items.
class WorkItemIr {
 public:
  explicit WorkItemIr(const std::string& body)
      : module(parse(R"(
          target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
          declare void @__sluice_work_items(ptr, ptr, ptr, i64, i64, i64, i64, i64, i64)
          declare i64 @__sluice_global_id(i32) memory(none) nounwind willreturn
          declare ptr @__sluice_local_memory() memory(none) nounwind willreturn
          declare i32 @__sluice_shuffle_32(i32, i32) memory(none) convergent
          declare void @__sluice_barrier() convergent
          declare void @unknown(ptr)
          declare float @tanhf(float) memory(none)
          define void @entry(ptr %data, ptr %context, i64 %size) {
            call void @__sluice_work_items(ptr @body, ptr %data, ptr %context, i64 %size, i64 1, i64 1,
                                           i64 0, i64 0, i64 0)
            ret void
          }
          define internal void @body(ptr %data, ptr %context) {
          start:
            %x = call i64 @__sluice_global_id(i32 0)
            %n = load i64, ptr %context
          )" + body + "\n}")),
        entry(*module->getFunction("entry")),
        function(make_work_item(loop(), vectorizer::Layout::rows)) {}

  vectorizer::WorkItemLoop loop() const {
    return vectorizer::WorkItemLoop(*calls_of(vectorizer::Builtin::work_items, entry).front());
  }

  llvm::Value* value(llvm::StringRef name) const { return function.getValueSymbolTable()->lookup(name); }
  llvm::BasicBlock& block(llvm::StringRef name) const { return *llvm::cast<llvm::BasicBlock>(value(name)); }

  /// Also checks that the module is valid.
  std::string text(const llvm::Function* of = nullptr) const {
    expect_valid(*module);
    std::string printed;
    llvm::raw_string_ostream(printed) << (of ? *of : function);
    return printed;
  }

  std::unique_ptr<llvm::Module> module;
  llvm::Function& entry;
  llvm::Function& function;
};

}  // namespace sluice::compiler::test
