#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>

#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tools/compiler/plugin/captures.hpp"
#include "tools/compiler/plugin/identity.hpp"
#include "tools/compiler/plugin/lazy_templates.hpp"
#include "tools/compiler/plugin/namespace_alias.hpp"
#include "tools/compiler/plugin/variables.hpp"

namespace sluice::compiler {
namespace {

/// The files have a hash and a family on each line, one line for each kernel that a device pass saw.
struct PluginArguments {
  /// From the argument `write=FILE`, in a device pass.
  std::string to_write;
  /// From the arguments `match=FILE`, in the host pass.
  std::vector<std::string> to_match;
  /// From the argument `unit=NAME`: the same in every pass over a file, and different for other files.
  std::string unit;
};

class KernelConsumer final : public clang::SemaConsumer {
 public:
  KernelConsumer(clang::DiagnosticsEngine& diagnostics, PluginArguments arguments)
      : diagnostics_(diagnostics), arguments_(std::move(arguments)) {}

  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) adjust(*declaration);
    return true;
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override { adjust(*function); }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override { adjust(*variable); }

  /// Fills in kernel_identity<...>::hash, before anything can have read it.
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    const auto* owner = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
    has_variables_ |= owner != nullptr && is_variable_class(*owner);
    if (owner == nullptr || owner->getName() != "kernel_identity" ||
        owner->getSpecializedTemplate()->getQualifiedNameAsString() != "sycl::detail::kernel_identity") {
      return;
    }
    const clang::TemplateArgumentList& arguments = owner->getTemplateArgs();
    Kernel kernel{arguments[0].getAsType(), arguments[1].getAsType()->getAsCXXRecordDecl(),
                  arguments[2].getAsType()};
    // A pointer to a function has no declaration of its own to speak of.
    if (kernel.function == nullptr) kernel.function = kernel.closure->getAsCXXRecordDecl();
    kernels_.push_back(kernel);
    identities_.push_back(taken_.add(kernel));
    clang::ASTContext& context = tag->getASTContext();
    owner->lookup(&context.Idents.get("hash"))
        .find_first<clang::EnumConstantDecl>()
        ->setInitVal(context, llvm::APSInt::getUnsigned(identities_.back().hash));
  }

  void HandleTranslationUnit(clang::ASTContext&) override {
    if (diagnostics_.hasErrorOccurred()) return;
    if (!arguments_.to_write.empty()) return write_list();
    for (const std::string& list : arguments_.to_match) match(list);
    warn_of_captures(*sema_, kernels_);
  }

 private:
  void adjust(clang::Decl& declaration) const {
    if (has_variables_) adjust_variables(declaration, arguments_.unit);
  }

  void write_list() {
    std::ofstream list(arguments_.to_write);
    for (std::size_t i = 0; i < identities_.size(); ++i) {
      list << identities_[i].hash << ' ' << identities_[i].family << ' '
           << kernels_[i].function->isTriviallyCopyable() << '\n';
    }
    if (!list.flush()) report({}, clang::DiagnosticsEngine::Error, "cannot write " + arguments_.to_write);
  }

  void match(const std::string& file) {
    std::ifstream list(file);
    if (!list) return report({}, clang::DiagnosticsEngine::Error, "cannot read " + file);
    std::map<std::uint64_t, std::string> left;
    std::map<std::uint64_t, bool> is_trivial;
    for (std::uint64_t hash = 0; list >> hash;) list >> left[hash] >> is_trivial[hash];

    std::vector<std::size_t> unmatched;
    for (std::size_t i = 0; i < identities_.size(); ++i) {
      if (left.erase(identities_[i].hash) == 0) unmatched.push_back(i);
      kernels_[i].is_trivially_copyable_on_device |= is_trivial[identities_[i].hash];
    }
    for (const std::size_t i : unmatched) {
      if (!reported_.insert(i).second) continue;
      const clang::SourceLocation where = kernels_[i].function->getLocation();
      if (identities_[i].is_namesake ||
          llvm::is_contained(llvm::make_second_range(left), identities_[i].family)) {
        report(
            where, clang::DiagnosticsEngine::Error,
            "this kernel differs between the host and device passes; what it captures, and in which order, "
            "must not depend on __SYCL_DEVICE_ONLY__, and if its line does, it needs a name of its own");
      } else {
        report(where, clang::DiagnosticsEngine::Warning,
               "a device pass does not see this kernel, so it gets no code for that device");
      }
    }
  }

  void report(clang::SourceLocation where, clang::DiagnosticsEngine::Level level,
              const std::string& message) {
    diagnostics_.Report(where, diagnostics_.getCustomDiagID(level, "%0")) << message;
  }

  clang::DiagnosticsEngine& diagnostics_;
  PluginArguments arguments_;
  clang::Sema* sema_ = nullptr;
  bool has_variables_ = false;
  Identities taken_;
  std::vector<Kernel> kernels_;
  /// One for each of the kernels.
  std::vector<Identity> identities_;
  std::set<std::size_t> reported_;
};

class KernelAction final : public clang::PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>& arguments) override {
    for (llvm::StringRef argument : arguments) {
      if (argument.consume_front("write=")) {
        arguments_.to_write = argument;
      } else if (argument.consume_front("match=")) {
        arguments_.to_match.emplace_back(argument);
      } else if (argument.consume_front("unit=")) {
        arguments_.unit = argument;
      }
    }
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    // Otherwise -fshow-overloads=best lists 32 candidates for the first error, and four only from then on.
    compiler.getDiagnostics().overloadCandidatesShown(32);
    parse_library_templates_lazily(compiler);
    accept_sycl_alias(compiler.getPreprocessor());
    register_device_globals(compiler.getCodeGenOpts());
    return std::make_unique<KernelConsumer>(compiler.getDiagnostics(), arguments_);
  }

  PluginArguments arguments_;
};

const clang::FrontendPluginRegistry::Add<KernelAction> registration("sluice", "identifies SYCL kernels");

}  // namespace
}  // namespace sluice::compiler
