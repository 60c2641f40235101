#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <vector>

namespace sluice::compiler::vectorizer {

/// The functions through which the headers speak to these passes. <sycl/detail/vector_builtins.hpp> declares
/// them and says what each means.
enum class Builtin {
  work_items,
  local_id,
  local_size,
  global_id,
  local_memory,
  lane,
  lanes,
  active_lanes,
  sub_group_size,
  barrier,
  sub_group_barrier,
  shuffle,
  rsqrt,
  /// Only the passes call it: see `create_all_lanes`.
  all_lanes,
};

std::optional<Builtin> builtin_of(const llvm::Function& function);
/// The builtin that the value is a call of.
std::optional<Builtin> builtin_of(const llvm::Value& value);
std::vector<llvm::CallInst*> calls_of(Builtin builtin, llvm::Function& function);
/// Puts a constant in the place of each call.
void define_builtin(Builtin builtin, llvm::Function& function, unsigned value);
/// Whether the value is a barrier or a shuffle, which work-items reach together.
bool is_collective(const llvm::Value& value);

/// Whether this is an instance of `sycl::detail::in_turn`, which lanes must call one after another.
bool runs_in_turn(const llvm::Function& function);

/// A uniform value that is true only if the condition holds in every lane of the vector, active or not. It
/// may be false even then.
llvm::Value* create_all_lanes(llvm::IRBuilderBase& builder, llvm::Value* condition);

/// A call of the builtin.
llvm::Value* create_local_memory(llvm::IRBuilderBase& builder);
/// Where the runtime has put the local memory of this thread's work-groups.
llvm::Value* load_local_memory(llvm::IRBuilderBase& builder);

/// Gives the builtins that are left in a function the meaning that they have for a single work-item.
/// Barriers stay.
void lower_builtins_for_one_lane(llvm::Function& function);

}  // namespace sluice::compiler::vectorizer
