#include "tools/compiler/plugin/lazy_templates.hpp"

#include <clang/Lex/Preprocessor.h>

namespace sluice::compiler {
namespace {

class LibraryWatcher final : public clang::PPCallbacks {
 public:
  explicit LibraryWatcher(clang::CompilerInstance& compiler) : compiler_(compiler) {}

  void FileChanged(clang::SourceLocation where, FileChangeReason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override {
    const clang::PresumedLoc file = compiler_.getSourceManager().getPresumedLoc(where);
    compiler_.getLangOpts().DelayedTemplateParsing =
        file.isValid() && llvm::StringRef(file.getFilename()).contains("/include/c++/");
  }

 private:
  clang::CompilerInstance& compiler_;
};

}  // namespace

void parse_library_templates_lazily(clang::CompilerInstance& compiler) {
  if (!compiler.getLangOpts().DelayedTemplateParsing)
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<LibraryWatcher>(compiler));
}

}  // namespace sluice::compiler
