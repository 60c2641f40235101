#pragma once

#include <string>

#include "graph/observer.hpp"

namespace sluice {

/// Tells the observer how long a driver took to build a program.
class ObservedBuild {
 public:
  ObservedBuild(const backend::Device& device, std::string kernel)
      : device_(device), kernel_(std::move(kernel)) {}
  ObservedBuild(const ObservedBuild&) = delete;
  ObservedBuild& operator=(const ObservedBuild&) = delete;
  ~ObservedBuild() {
    if (graph::Observer* observer = graph::observer())
      observer->program_built(&device_, kernel_, {start_, now()});
  }

 private:
  const backend::Device& device_;
  std::string kernel_;
  Timestamp start_ = now();
};

}  // namespace sluice
