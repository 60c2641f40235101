#include "tools/compiler/plugin/captures.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

#include <set>

namespace sluice::compiler {
namespace {

class CaptureChecker {
 public:
  explicit CaptureChecker(clang::Sema& sema) : sema_(sema), context_(sema.getASTContext()) {}

  void check(const Kernel& kernel) {
    checks_types_ = !kernel.is_trivially_copyable_on_device;
    check(*kernel.function);
  }

 private:
  void check(const clang::CXXRecordDecl& function) {
    if (function.isLambda()) {
      for (const auto [capture, field] : llvm::zip(function.captures(), function.fields())) {
        if (capture.getCaptureKind() == clang::LCK_This) {
          warn(capture.getLocation(),
               "the kernel captures 'this', which points to the host's memory; capture '*this', or copies of "
               "the members");
        } else {
          check_part(field->getType(),
                     capture.capturesVariable() ? capture.getCapturedVar()->getName() : "*this",
                     capture.getLocation());
        }
      }
    } else if (!is_device_copyable(context_.getCanonicalTagType(&function), function.getLocation()) ||
               function.isTriviallyCopyable()) {
      // The members of a function object are the kernel's arguments, unless the user vouches for the whole.
      for (const clang::CXXBaseSpecifier& base : function.bases())
        check(*base.getType()->getAsCXXRecordDecl());
      for (const clang::FieldDecl* field : function.fields())
        check_part(field->getType(), field->getName(), field->getLocation());
    }
  }

  void check_part(clang::QualType type, llvm::StringRef name, clang::SourceLocation where) {
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (type->isReferenceType()) {
      warn(where,
           "the kernel captures '" + name +
               "' by reference, which may not reach a device or outlive the submission; capture a copy");
    } else if (record != nullptr && record->isLambda()) {
      check(*record);
    } else if (checks_types_ && !is_device_copyable(type, where)) {
      warn(where, "the kernel captures '" + name + "', whose type '" +
                      type.getUnqualifiedType().getAsString(context_.getPrintingPolicy()) +
                      "' is not device copyable; if a copy of its bytes will do, specialize "
                      "sycl::is_device_copyable");
    }
  }

  template <typename Declaration>
  Declaration* find_in(const clang::DeclContext& scope, llvm::StringRef name) const {
    return scope.lookup(&context_.Idents.get(name)).find_first<Declaration>();
  }

  bool is_device_copyable(clang::QualType type, clang::SourceLocation where) {
    if (type.isTriviallyCopyableType(context_)) return true;
    const auto* sycl = find_in<clang::NamespaceDecl>(*context_.getTranslationUnitDecl(), "sycl");
    clang::TemplateArgumentListInfo arguments;
    arguments.addArgument(sema_.getTrivialTemplateArgumentLoc(type.getUnqualifiedType(), {}, where));
    const clang::DeclResult trait = sema_.CheckVarTemplateId(
        find_in<clang::VarTemplateDecl>(*sycl, "is_device_copyable_v"), where, where, arguments, false);
    auto* variable = llvm::cast_or_null<clang::VarDecl>(trait.get());
    if (variable == nullptr) return false;
    if (variable->getTemplateSpecializationKind() == clang::TSK_Undeclared)
      variable->setTemplateSpecializationKind(clang::TSK_ImplicitInstantiation, where);
    sema_.MarkVariableReferenced(where, variable);
    const clang::APValue* value = variable->hasInit() ? variable->evaluateValue() : nullptr;
    return value != nullptr && value->getInt().getBoolValue();
  }

  void warn(clang::SourceLocation where, const llvm::Twine& message) {
    if (context_.getSourceManager().isInSystemHeader(where) || !warned_.insert(where).second) return;
    // -Werror does not apply to a plugin's warnings, as befits programs that may well work.
    clang::DiagnosticsEngine& diagnostics = context_.getDiagnostics();
    diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Warning, "%0"))
        << message.str();
  }

  clang::Sema& sema_;
  clang::ASTContext& context_;
  std::set<clang::SourceLocation> warned_;
  bool checks_types_ = true;
};

}  // namespace

void warn_of_captures(clang::Sema& sema, const std::vector<Kernel>& kernels) {
  CaptureChecker checker(sema);
  for (const Kernel& kernel : kernels) checker.check(kernel);
}

}  // namespace sluice::compiler
