# Finds accessors of a command group that its kernel or host task captures by reference. With clang-tidy 22:
#   clang-tidy --experimental-custom-checks --config-file=dangling-accessor.yaml -p build source.cpp
Checks: '-*,custom-sycl-dangling-accessor'
WarningsAsErrors: 'custom-sycl-dangling-accessor'
HeaderFilterRegex: '.*'
CustomChecks:
  - Name: sycl-dangling-accessor
    # A capture by reference is initialized by the variable's bare name; one by value, by a constructor.
    Query: >-
      match lambdaExpr(
        forEach(declRefExpr(to(varDecl(
          hasAutomaticStorageDuration(),
          hasType(hasUnqualifiedDesugaredType(recordType(hasDeclaration(cxxRecordDecl(hasAnyName(
            "::sycl::accessor", "::sycl::local_accessor",
            "::sycl::sampled_image_accessor", "::sycl::unsampled_image_accessor")))))),
          hasDeclContext(functionDecl(hasAnyParameter(hasType(hasCanonicalType(
            references(cxxRecordDecl(hasName("::sycl::handler"))))))))
        ).bind("accessor"))).bind("capture")),
        lambdaExpr().bind("task"),
        anyOf(
          hasAncestor(cxxMemberCallExpr(
            callee(cxxMethodDecl(ofClass(hasName("::sycl::handler")))),
            hasAnyArgument(ignoringImplicit(expr(equalsBoundNode("task")))))),
          hasAncestor(varDecl(
            hasInitializer(ignoringImplicit(expr(equalsBoundNode("task")))),
            varDecl().bind("name"),
            hasDeclContext(functionDecl(hasDescendant(cxxMemberCallExpr(
              callee(cxxMethodDecl(ofClass(hasName("::sycl::handler")))),
              hasAnyArgument(ignoringImplicit(anyOf(
                declRefExpr(to(varDecl(equalsBoundNode("name")))),
                callExpr(callee(functionDecl(hasName("::std::move"))),
                  hasArgument(0, declRefExpr(to(varDecl(equalsBoundNode("name"))))))
              )))
            ))))
          ))))
    Diagnostic:
      - BindName: capture
        Level: Warning
        Message: this accessor is captured by reference, and is destroyed before the command runs; capture it by value
      - BindName: accessor
        Level: Note
        Message: the accessor lives only until its command group ends
