#include "core/trace/start.hpp"

namespace sluice::trace {

void start() {}

}  // namespace sluice::trace
