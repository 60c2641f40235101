#include "tools/compiler/targets/tbb/kernel_variants.hpp"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "tools/compiler/passes/kernel_analysis.hpp"
#include "tools/compiler/passes/vectorizer/builtins.hpp"
#include "tools/compiler/passes/vectorizer/kernel_lowering.hpp"
#include "tools/compiler/targets/tbb/group_variables.hpp"
#include "tools/compiler/targets/tbb/x86.hpp"

namespace sluice::compiler {
namespace {

using vectorizer::KernelLowering;
using vectorizer::Obstacle;

constexpr llvm::StringRef required_size_attribute = "sluice-sub-group-size";

/// What is known of a kernel before inlining.
struct Kernel {
  explicit Kernel(llvm::Function& entry)
      : entry_point(entry), symbol(entry.getName()), name(kernel_name(symbol)) {
    for (const llvm::GlobalValue* global : reachable_from(entry)) {
      const auto* function = llvm::dyn_cast<llvm::Function>(global);
      if (function == nullptr) continue;
      if (vectorizer::builtin_of(*function) == vectorizer::Builtin::sub_group_size) {
        sub_group_size = entry.getFnAttributeAsParsedInteger(required_size_attribute,
                                                             sycl::detail::default_sub_group_size);
      }
      const llvm::DISubprogram* source = function->getSubprogram();
      if (location.empty() && source != nullptr && source->getLine() != 0 &&
          is_users_file(source->getFilename()))
        location = fmt::format("{}:{}", source->getFilename().str(), source->getLine());
    }
  }

  std::string remark(std::string_view how, const std::optional<Obstacle>& obstacle = {}) const {
    const bool has_line = obstacle && obstacle->location.find(':') != std::string::npos;
    const std::string& place = has_line ? obstacle->location : location;
    return fmt::format("{}: remark: the kernel '{}' runs {}{} [-Rpass=sluice]",
                       place.empty() ? "sluice-c++" : place, name, how,
                       obstacle ? ", because " + obstacle->reason : "");
  }

  llvm::Function& entry_point;
  std::string symbol;
  std::string name;
  std::string location;
  /// Absent if it never asks for its sub-group.
  std::optional<unsigned> sub_group_size;
  std::uint32_t group_variable_bytes = 0;
};

/// For profilers and debuggers.
void name_after(const Kernel& kernel, llvm::Function& function, std::string_view variant) {
  function.setName(fmt::format("{} [{}]", kernel.name, variant));
  if (llvm::DISubprogram* source = function.getSubprogram()) {
    constexpr unsigned name_operand = 2;
    source->replaceOperandWith(name_operand, llvm::MDString::get(function.getContext(), function.getName()));
    source->replaceLinkageName(nullptr);
  }
}

/// Without a loop, wider registers would gain nothing.
bool has_loop(const llvm::Function& entry_point) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(entry_point, back_edges);
  return !back_edges.empty();
}

std::optional<Obstacle> add_vector_variants(const Kernel& kernel, CompiledKernels& compiled) {
  const unsigned sub_group_size = kernel.sub_group_size.value_or(1);
  if (!llvm::is_contained(sycl::detail::host_sub_group_sizes, sub_group_size))
    return Obstacle{fmt::format("the device has no sub-groups of {}", sub_group_size)};
  const KernelLowering lowering(kernel.entry_point, kernel.sub_group_size);
  if (lowering.obstacle()) return lowering.obstacle();

  std::vector<std::string> widths;
  const auto units = x86_vector_units();
  for (const vectorizer::VectorUnit* unit : has_loop(kernel.entry_point) ? units : units.last(1)) {
    const bool is_general = unit == units.back();
    const KernelLowering::Variant variant = lowering.make_variant(
        *unit, is_general ? KernelLowering::Purpose::generality : KernelLowering::Purpose::speed);
    name_after(kernel, variant.function, unit->name());
    // A row that would leave half of the lanes idle is for the next variant, unless that has as many.
    const unsigned shortest_row = is_general || kernel.sub_group_size ? 0
                                  : unit == units.front()             ? variant.lanes / 2 + 1
                                                                      : std::min(variant.lanes, 3U);
    compiled.rows.push_back({kernel.symbol,
                             &variant.function,
                             {unit->bits(), variant.lanes, shortest_row, !is_general,
                              lowering.watches_other_groups(), kernel.group_variable_bytes}});
    if (variant.lanes > 1) widths.push_back(fmt::format("{} with {}", variant.lanes, unit->name()));
  }
  const std::string as_vectors = fmt::format("as vector code, in lanes of {}", fmt::join(widths, ", "));
  compiled.remarks.push_back(kernel.remark(widths.empty()          ? "one work-item at a time"
                                           : lowering.one_by_one() ? "in part " + as_vectors
                                                                   : as_vectors,
                                           lowering.one_by_one()));
  return std::nullopt;
}

/// A device pass says of every function that it does not throw, but the C++ library's may.
void let_exceptions_pass(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() || !function.doesNotReturn() || function.isIntrinsic()) continue;
    llvm::SetVector<llvm::Function*> throwing;
    throwing.insert(&function);
    for (std::size_t i = 0; i != throwing.size(); ++i) {
      throwing[i]->removeFnAttr(llvm::Attribute::NoUnwind);
      for (llvm::User* user : throwing[i]->users()) {
        auto* const call = llvm::dyn_cast<llvm::CallBase>(user);
        if (call == nullptr) continue;
        call->removeFnAttr(llvm::Attribute::NoUnwind);
        throwing.insert(call->getFunction());
      }
    }
  }
}

}  // namespace

void require_sub_group_size(llvm::Function& entry_point, std::uint64_t size) {
  entry_point.addFnAttr(required_size_attribute, std::to_string(size));
}

CompiledKernels make_kernel_variants(llvm::Module& module, const Functions& entry_points,
                                     WorkItems work_items) {
  std::vector<Kernel> kernels;
  for (llvm::Function* entry_point : entry_points) {
    entry_point->setCallingConv(llvm::CallingConv::C);
    kernels.emplace_back(*entry_point);
  }
  if (work_items == WorkItems::in_vectors) {
    vectorizer::prepare_kernels(module, entry_points);
    auto bytes = place_group_variables(module, entry_points);
    for (Kernel& kernel : kernels) kernel.group_variable_bytes = bytes[&kernel.entry_point];
  }

  CompiledKernels compiled;
  for (const Kernel& kernel : kernels) {
    std::optional<Obstacle> obstacle = find_obstacle(kernel.entry_point, work_items);
    if (!obstacle && work_items == WorkItems::in_vectors) {
      obstacle = add_vector_variants(kernel, compiled);
    } else if (!obstacle) {
      name_after(kernel, kernel.entry_point, "fibers");
      compiled.rows.push_back({kernel.symbol, &kernel.entry_point, {.vector_bits = 0, .lanes = 1}});
      compiled.remarks.push_back(
          kernel.remark("on fibers", Obstacle{"the build is for debugging or has a sanitizer"}));
    }
    if (obstacle)
      compiled.remarks.push_back(kernel.remark("on fibers, as the host pass compiled it", obstacle));
  }
  let_exceptions_pass(module);
  return compiled;
}

}  // namespace sluice::compiler
