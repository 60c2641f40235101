#include "tools/compiler/instrumentation/origin.hpp"

namespace sluice::compiler {

Origin::Origin(const llvm::Instruction& instruction) {
  for (line = instruction.getDebugLoc().get(); line != nullptr; line = line->getInlinedAt()) {
    // clang moves what a path has in common with the working folder into the file's directory.
    const llvm::StringRef name = line->getFilename();
    const std::string path = name.starts_with("/") ? name.str() : (line->getDirectory() + "/" + name).str();
    const llvm::StringRef file = path;
    if (file.contains("include/sycl/")) {
      is_in_sycl = true;
    } else if (file.contains("include/c++/") || file.starts_with("/usr/include/")) {
      is_in_shared_ptr =
          is_in_shared_ptr || file.ends_with("/shared_ptr_base.h") || file.ends_with("/atomicity.h");
    } else {
      return;
    }
  }
}

}  // namespace sluice::compiler
