#include "tools/compiler/plugin/identity.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <memory>

namespace sluice::compiler {
namespace {

using llvm::dyn_cast;

std::string mangled_without_numbers(clang::ASTContext& context, clang::QualType type) {
  const auto number = [](clang::ASTContext&, const clang::NamedDecl* declaration) -> clang::UnsignedOrNone {
    const auto* record = dyn_cast<clang::CXXRecordDecl>(declaration);
    if (record != nullptr && record->isLambda()) return 1U;
    return std::nullopt;
  };
  const std::unique_ptr<clang::MangleContext> mangler(
      clang::ItaniumMangleContext::create(context, context.getDiagnostics(), number));
  std::string name;
  llvm::raw_string_ostream out(name);
  mangler->mangleCanonicalTypeName(type, out);
  return name;
}

/// Lists where the local and unnamed declarations that a type is made of stand in the source.
class Places {
 public:
  explicit Places(clang::QualType type) { visit(type); }

  std::string text;

 private:
  void visit(clang::QualType written) {
    const clang::Type* type = written.getCanonicalType().getTypePtr();
    if (const clang::TagDecl* tag = type->getAsTagDecl()) {
      visit(tag);
    } else if (const auto* function = dyn_cast<clang::FunctionProtoType>(type)) {
      visit(function->getReturnType());
      for (const clang::QualType parameter : function->param_types()) visit(parameter);
    } else if (const auto* array = dyn_cast<clang::ArrayType>(type)) {
      visit(array->getElementType());
    } else if (!type->getPointeeType().isNull()) {
      visit(type->getPointeeType());
      if (const auto* member = dyn_cast<clang::MemberPointerType>(type))
        visit(member->getMostRecentCXXRecordDecl());
    }
  }

  void visit(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    for (const clang::TemplateArgument& argument : arguments) {
      using enum clang::TemplateArgument::ArgKind;
      const auto kind = argument.getKind();
      if (kind == Type) visit(argument.getAsType());
      if (kind == Pack) visit(argument.pack_elements());
      if (kind == Declaration) visit(argument.getAsDecl());
      if (kind == Template) visit(argument.getAsTemplate().getAsTemplateDecl());
      if (const clang::QualType type = argument.getNonTypeTemplateArgumentType(); !type.isNull()) visit(type);
    }
  }

  void visit(const clang::Decl* any) {
    if (any == nullptr || !seen_.insert(any->getCanonicalDecl()).second) return;
    const clang::Decl* declaration = any->getCanonicalDecl();
    if (const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(any)) {
      visit(record->getTemplateArgs().asArray());
    } else if (const auto* variable = dyn_cast<clang::VarTemplateSpecializationDecl>(any)) {
      visit(variable->getTemplateArgs().asArray());
    } else if (const auto* function = dyn_cast<clang::FunctionDecl>(any)) {
      if (const auto* arguments = function->getTemplateSpecializationArgs()) visit(arguments->asArray());
      for (const clang::ParmVarDecl* parameter : function->parameters()) visit(parameter->getType());
    }

    const auto* tag = dyn_cast<clang::TagDecl>(declaration);
    if (declaration->getDeclContext()->isFunctionOrMethod() || (tag != nullptr && !tag->hasNameForLinkage()))
      add_place(*llvm::cast<clang::NamedDecl>(declaration));
    if (const auto* record = dyn_cast<clang::CXXRecordDecl>(declaration); record && record->isLambda()) {
      auto numbering = record->getLambdaNumbering();
      numbering.DeviceManglingNumber = place_of(*record).getLine();
      const_cast<clang::CXXRecordDecl*>(record)->setLambdaNumbering(numbering);
      visit(record->getLambdaContextDecl());
    }
    visit(dyn_cast<clang::NamedDecl>(declaration->getDeclContext()));
  }

  static clang::PresumedLoc place_of(const clang::Decl& declaration) {
    return declaration.getASTContext().getSourceManager().getPresumedLoc(declaration.getLocation());
  }

  /// A macro puts all that it declares on one line. With the count of those, a pass that sees one more finds
  /// no match, rather than a neighbour.
  void add_place(const clang::NamedDecl& declaration) {
    const clang::PresumedLoc place = place_of(declaration);
    if (place.isInvalid()) return;
    const llvm::StringRef file = place.getFilename();
    text += llvm::sys::path::filename(file).str() + ":" + std::to_string(place.getLine());
    for (const clang::Decl* sibling : declaration.getLexicalDeclContext()->decls()) {
      if (sibling->getKind() != declaration.getKind() ||
          llvm::cast<clang::NamedDecl>(sibling)->getDeclName() != declaration.getDeclName()) {
        continue;
      }
      const clang::PresumedLoc other = place_of(*sibling);
      if (other.isValid() && other.getLine() == place.getLine() && other.getFilename() == file)
        text += sibling == &declaration ? '*' : '.';
    }
  }

  std::set<const clang::Decl*> seen_;
};

/// What each lambda inside the type captures, and where. The order follows the uses in the lambda's body.
std::string captures_in(const clang::ASTContext& context, clang::QualType type) {
  const clang::CXXRecordDecl* record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record == nullptr || record->isInvalidDecl()) return {};
  std::string text;
  if (record->isLambda()) {
    for (const auto [capture, field] : llvm::zip(record->captures(), record->fields())) {
      text += capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "this";
      text += "@" + std::to_string(context.getFieldOffset(field));
    }
  }
  for (const clang::CXXBaseSpecifier& base : record->bases()) text += captures_in(context, base.getType());
  for (const clang::FieldDecl* field : record->fields()) text += captures_in(context, field->getType());
  return text;
}

}  // namespace

Identity Identities::add(const Kernel& kernel) {
  clang::ASTContext& context = kernel.function->getASTContext();
  Identity identity{.family = mangled_without_numbers(context, kernel.name)};
  const std::string by_name = identity.family + Places(kernel.name).text + " " +
                              std::to_string(context.getTypeSize(kernel.closure)) +
                              captures_in(context, kernel.closure);
  const auto take = [&](const std::string& description) {
    identity.hash = llvm::xxh3_64bits(description);
    return taken_.insert(identity.hash).second;
  };

  // A name is enough, so each pass may have a function of its own for it.
  if (kernel.is_named() && take(by_name)) return identity;
  identity.is_namesake = kernel.is_named();
  if (!take(by_name + mangled_without_numbers(context, kernel.closure) + Places(kernel.closure).text)) {
    clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
    diagnostics.Report(kernel.function->getLocation(),
                       diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                   "this kernel cannot be told from another; give it a name "
                                                   "of its own, as in parallel_for<class name>"));
  }
  return identity;
}

}  // namespace sluice::compiler
