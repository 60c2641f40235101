#include "core/runtime/checker.hpp"

#include "graph/diagnosis.hpp"
#include "graph/observer.hpp"
#include "graph/worklist.hpp"

namespace sluice {
namespace {

class RuntimeForChecker final : public Checker::Runtime {
 public:
  std::string label_of(graph::Command& command) const override {
    graph::Description description = command.describe();
    // clang's name for an unnamed kernel only repeats its place.
    if (description.name.starts_with("(lambda at ")) description.name.clear();
    return graph::label_of(description);
  }

  std::string label_of(const memory::Record& record) const override { return record.label(); }

  memory::RangeSet ranges_of(const memory::Box& box) const override { return memory::RangeSet(box); }

  void attach(graph::Command& command, std::shared_ptr<Checker::Notes> notes) const override {
    command.set_notes(std::move(notes));
  }

  void destroy(graph::Work& work, graph::Command& command) const override {
    graph::Worklist::destroy(work, command);
  }

  graph::Observer* observer() const override { return graph::observer(); }
};

}  // namespace

const Checker::Runtime& install_checker(Checker& checker) {
  static const RuntimeForChecker runtime;
  graph::detail::installed_checker = &checker;
  return runtime;
}

}  // namespace sluice
