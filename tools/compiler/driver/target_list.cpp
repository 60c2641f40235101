#include "tools/compiler/driver/target_list.hpp"

#include "tools/compiler/targets/ptx/ptx_target.hpp"
#include "tools/compiler/targets/spirv/spirv_target.hpp"
#include "tools/compiler/targets/tbb/tbb_target.hpp"

namespace sluice::compiler {

TargetList::TargetList(const CommandLine& command, const Compilation& compilation)
    : command_(command), compilation_(compilation), cuda_architectures_(command.cuda_architectures) {
  if (command.targets) {
    chosen_ = *command.targets;
  } else if (const auto named = environment("SLUICE_TARGETS")) {
    chosen_ = parse_targets(*named, cuda_architectures_);
  } else {
    chosen_ = {TargetId::spirv, TargetId::tbb};
    if (find_libdevice(command.cuda_path)) chosen_.insert(TargetId::ptx);
  }
  // These count and time the functions of the host pass.
  if (command.has("--coverage -coverage -fprofile-arcs -fprofile-instr-generate* -fcoverage-mapping "
                  "-finstrument-functions*"))
    chosen_.erase(TargetId::tbb);
  for (const TargetId id : chosen_) made_[id] = make(id);
}

Target& TargetList::operator[](TargetId id) {
  if (!made_.contains(id)) made_[id] = make(id);
  return *made_[id];
}

std::unique_ptr<Target> TargetList::make(TargetId id) const {
  switch (id) {
    case TargetId::ptx: return make_ptx_target(compilation_, cuda_architectures_, command_.cuda_path);
    case TargetId::spirv: return make_spirv_target(compilation_);
    case TargetId::tbb: return make_tbb_target(compilation_);
  }
  throw Failure("an object has device code for a target that this sluice-c++ does not know");
}

}  // namespace sluice::compiler
