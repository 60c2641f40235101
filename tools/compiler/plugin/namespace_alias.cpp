#include "tools/compiler/plugin/namespace_alias.hpp"

#include <llvm/Support/Regex.h>

namespace sluice::compiler {

void accept_sycl_alias(clang::Preprocessor& preprocessor) {
  preprocessor.setTokenWatcher(
      [&preprocessor, depth = 0, follows_namespace = false](const clang::Token& token) mutable {
        depth += int{token.is(clang::tok::l_brace)} - int{token.is(clang::tok::r_brace)};
        const bool is_declared = std::exchange(follows_namespace, token.is(clang::tok::kw_namespace));
        if (!is_declared || depth != 0 || !token.is(clang::tok::identifier) ||
            !token.getIdentifierInfo()->isStr("sycl"))
          return;
        const clang::SourceManager& sources = preprocessor.getSourceManager();
        const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
        static const llvm::Regex alias(R"(^sycl[[:space:]]*=[[:space:]]*(::)?cl::sycl[[:space:]]*;)");
        constexpr std::size_t longest = 80;
        // The watcher is given the parser's own token.
        if (alias.match(sources.getBufferData(file).substr(offset, longest)))
          const_cast<clang::Token&>(token).setIdentifierInfo(
              preprocessor.getIdentifierInfo("__sluice_sycl_alias"));
      });
}

}  // namespace sluice::compiler
