#include "tools/compiler/instrumentation/callees.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Function.h>

namespace sluice::compiler {
namespace {

using Symbols = std::initializer_list<llvm::StringRef>;

bool starts_with_any(llvm::StringRef symbol, Symbols prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return symbol.starts_with(prefix); });
}

bool is_any(llvm::StringRef symbol, Symbols symbols) { return llvm::is_contained(symbols, symbol); }

}  // namespace

llvm::StringRef name_of_callee(const llvm::CallBase& call) {
  const auto* callee = llvm::dyn_cast<llvm::GlobalValue>(call.getCalledOperand());
  return callee != nullptr ? callee->getName() : "";
}

bool is_sycl_function(llvm::StringRef symbol) { return starts_with_any(symbol, {"_ZN4sycl", "_ZNK4sycl"}); }

bool copies_memory(llvm::StringRef symbol) {
  return is_any(symbol, {"memcpy", "memmove", "__memcpy_chk", "__memmove_chk"});
}

bool sets_memory(llvm::StringRef symbol) { return is_any(symbol, {"memset", "__memset_chk"}); }

bool allocates(llvm::StringRef symbol) {
  return symbol == "malloc" ||
         is_any(symbol, {"_Znwm", "_Znam", "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"});
}

bool gives_work_group_memory(llvm::StringRef symbol) {
  return starts_with_any(
      symbol, {"_ZN4sycl6detail23allocate_for_work_groupE", "_ZN4sycl6detail19work_group_variableE"});
}

bool deallocates(llvm::StringRef symbol) {
  return symbol == "free" || starts_with_any(symbol, {"_ZdlPv", "_ZdaPv"});
}

bool never_synchronizes(llvm::StringRef symbol) {
  // SYCL's own functions tell the checker what order they give.
  return is_sycl_function(symbol) || allocates(symbol) || deallocates(symbol) ||
         is_any(symbol, {"nanosleep",
                         "usleep",
                         "sleep",
                         "sched_yield",
                         "clock_gettime",
                         "gettimeofday",
                         "__errno_location",
                         "printf",
                         "__printf_chk",
                         "fprintf",
                         "__fprintf_chk",
                         "puts",
                         "putchar",
                         "snprintf",
                         "strlen",
                         "strcmp",
                         "memcmp",
                         "bcmp",
                         "rand",
                         "_ZNSt6thread6_StateD2Ev"}) ||
         // Output streams, strings, clocks, trees and hash tables.
         starts_with_any(
             symbol, {"__sluice_check_", "_ZNSo", "_ZSt16__ostream_insert", "_ZStls", "_ZSt4endl",
                      "_ZNKSt5ctype", "_ZNSt7__cxx1112basic_string", "_ZNKSt7__cxx1112basic_string", "_ZNSaI",
                      "_ZNSt6chrono", "_ZSt18_Rb_tree", "_ZSt29_Rb_tree", "_ZNKSt8__detail20_Prime_rehash"});
}

llvm::StringRef stand_in_for(llvm::StringRef symbol) {
  if (symbol == "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE")
    return "__sluice_check_start_thread";
  return symbol == "_ZNSt6thread4joinEv" ? "__sluice_check_join_thread" : "";
}

}  // namespace sluice::compiler
