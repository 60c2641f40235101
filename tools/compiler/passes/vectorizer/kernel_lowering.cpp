#include "tools/compiler/passes/vectorizer/kernel_lowering.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/pipeline.hpp"
#include "tools/compiler/passes/restriction.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/guards.hpp"
#include "tools/compiler/passes/vectorizer/private_memory.hpp"
#include "tools/compiler/passes/vectorizer/regions.hpp"
#include "tools/compiler/passes/vectorizer/vectorize.hpp"
#include "tools/compiler/passes/vectorizer/waiting.hpp"
#include "tools/compiler/passes/vectorizer/work_group_loops.hpp"
#include "tools/compiler/passes/work_item_queries.hpp"

namespace sluice::compiler::vectorizer {

using namespace llvm;

namespace {

// These pipelines leave out jump threading and loop unswitching, which copy blocks that lanes would then run
// one after the other. A choice among constants stays a select, where a table would be a gather.
constexpr std::string_view after_inlining =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,sroa,lower-constant-intrinsics,simplifycfg";
constexpr std::string_view before_vectors =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
    "simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-deletion,loop-unroll-full),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa,scalarizer<load-store>,gvn<no-pre;no-load-pre>,"
    "sccp,"
    "instcombine<no-verify-fixpoint>,dse,loop-mssa(licm),adce,simplifycfg<hoist-common-insts;sink-common-"
    "insts>";
constexpr std::string_view tidy = "instcombine<no-verify-fixpoint>,simplifycfg,early-cse,adce";

Function& copy_of(Function& function, ValueToValueMapTy&& map = ValueToValueMapTy()) {
  return *CloneFunction(&function, map);
}

/// clang marks every function and call of a device pass `convergent`, which holds LLVM back.
void keep_only_collectives_convergent(Function& function) {
  if (builtin_of(function)) return;
  function.setNotConvergent();
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallBase>(&instruction)) call->setNotConvergent();
  }
}

/// Unrolling one would only make more regions, unless the user asks for it.
void keep_loops_with_barriers(Function& work_item) {
  const DominatorTree dominators(work_item);
  const LoopInfo loops(dominators);
  for (const CallInst* barrier : calls_of(Builtin::barrier, work_item)) {
    for (Loop* loop = loops.getLoopFor(barrier->getParent()); loop != nullptr; loop = loop->getParentLoop()) {
      if (hasUnrollTransformation(loop) == TM_Unspecified) loop->setLoopAlreadyUnrolled();
    }
  }
}

}  // namespace

void prepare_kernels(Module& module, const Functions& entry_points) {
  for (Function& function : module) {
    if (function.isDeclaration() || is_contained(entry_points, &function)) continue;
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(runs_in_turn(function) ? Attribute::NoInline : Attribute::AlwaysInline);
  }
  run_passes(module, "inferattrs,function(lower-expect,sroa,early-cse,simplifycfg),always-inline,globaldce");
  answer_kernel_queries(module);
  for (Function& function : module) {
    const std::optional<Builtin> builtin = builtin_of(function);
    if (builtin && builtin != Builtin::barrier && builtin != Builtin::sub_group_barrier &&
        builtin != Builtin::shuffle)
      function.setNotConvergent();
    keep_only_collectives_convergent(function);
  }
  run_passes(module, "function(" + std::string(after_inlining) + "),globaldce,cgscc(function-attrs)");
}

KernelLowering::KernelLowering(Function& entry_point, std::optional<unsigned> sub_group_size)
    : entry_point_(entry_point),
      sub_group_size_(sub_group_size),
      watches_other_groups_(watches_shared_memory(entry_point, nullptr)) {
  for (CallInst* call : calls_of(Builtin::work_items, entry_point)) {
    const WorkItemLoop loop(*call);
    if (const auto nested = calls_of(Builtin::work_items, loop.body); !nested.empty()) {
      obstacle_ = {"parallel_for_work_item is called by a work-item", location_of(*nested.front())};
      return;
    }
    const auto is_one = [](Value* extent) { return PatternMatch::match(extent, PatternMatch::m_One()); };
    PreparedLoop& prepared =
        loops_.emplace_back(call, nullptr, is_one(loop.size[1]) && is_one(loop.size[2]), true);
    Function& work_item = *(prepared.work_item = &make_work_item(loop, layout_of(prepared)));
    if (sub_group_size) {
      for (const Builtin builtin : {Builtin::sub_group_size, Builtin::lanes})
        define_builtin(builtin, work_item, *sub_group_size);
    }
    if (entry_point.hasFnAttribute(restriction_attribute))
      restrict_captured_pointers(work_item, *WorkItem::parameters_of(work_item).kernel);
    keep_loops_with_barriers(work_item);
    run_passes(work_item, before_vectors);
    watches_other_groups_ |=
        watches_shared_memory(work_item, WorkItem::parameters_of(work_item).local_memory);

    std::optional<Obstacle> found = forbids_vectors(work_item);
    if (sub_group_size.value_or(1) > 1) {
      obstacle_ = std::move(found);
      continue;
    }
    if (!found) found = discourages_vectors(work_item);
    prepared.takes_vectors = !found;
    if (found) one_by_one_ = std::move(found);
  }
}

Layout KernelLowering::layout_of(const PreparedLoop& loop) const {
  return sub_group_size_.value_or(1) > 1 && !loop.has_one_dimension ? Layout::linear : Layout::rows;
}

unsigned KernelLowering::lanes_for(const PreparedLoop& loop, const VectorUnit& unit, Purpose purpose) const {
  if (sub_group_size_) return *sub_group_size_;
  if (!loop.takes_vectors || purpose == Purpose::generality) return 1;
  return preferred_lanes(*loop.work_item, unit, loop.has_one_dimension);
}

KernelLowering::Variant KernelLowering::make_variant(const VectorUnit& unit, Purpose purpose) const {
  assert(!obstacle_);
  ValueToValueMapTy copies;
  Variant variant{*CloneFunction(&entry_point_, copies), 1, Layout::rows};
  unit.enable_in(variant.function);
  for (const PreparedLoop& loop : loops_) {
    const unsigned lanes = lanes_for(loop, unit, purpose);
    Function& work_item = copy_of(*loop.work_item);
    unit.enable_in(work_item);
    if (purpose == Purpose::speed) assume_small_ids(work_item);
    define_builtin(Builtin::lanes, work_item, lanes);
    Function* behind_guards = nullptr;
    if (lanes == 1) {
      lower_builtins_for_one_lane(work_item);
    } else {
      spread_private_memory(work_item, lanes);
      run_passes(work_item, tidy);
      if (purpose == Purpose::speed && calls_of(Builtin::barrier, work_item).empty() &&
          is_worth_copying(work_item))
        behind_guards = copy_behind_guards(work_item, lanes);
      vectorize(work_item, unit, lanes);
    }
    run_passes(work_item, tidy);
    if (behind_guards != nullptr) {
      vectorize(*behind_guards, unit, lanes);
      run_passes(*behind_guards, tidy);
    }
    emit_work_group_loops(WorkItemLoop(*cast<CallInst>(copies[loop.call])),
                          {work_item, layout_of(loop), lanes, split_at_barriers(work_item), behind_guards,
                           lanes == 1 && loop.takes_vectors});
    if (behind_guards != nullptr) behind_guards->eraseFromParent();
    work_item.eraseFromParent();
    variant.lanes = std::max(variant.lanes, lanes);
    variant.layout = layout_of(loop);
  }
  define_builtin(Builtin::lanes, variant.function, variant.lanes);
  return variant;
}

void finish_kernels(Module& module) {
  for (Function& function : module) {
    lower_builtins_for_one_lane(function);
    // Outside the loops over work-items, one thread is the whole work-group.
    for (CallInst* barrier : calls_of(Builtin::barrier, function)) barrier->eraseFromParent();
    function.setNotConvergent();
    if (runs_in_turn(function)) function.removeFnAttr(Attribute::NoInline);
  }
}

}  // namespace sluice::compiler::vectorizer
