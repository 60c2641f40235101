#include "graph/checker.hpp"

std::atomic<sluice::graph::Checker*> sluice::graph::detail::installed_checker{nullptr};
