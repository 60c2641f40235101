#pragma once

#include "core/checker/mark.hpp"
#include "graph/observer.hpp"

/// The site of the user's call that the thread is in. Checked code keeps it up to date.
extern "C" constinit thread_local sluice::check::Site*
    __sluice_check_caller;  // NOLINT(bugprone-reserved-identifier)

namespace sluice::check {

extern Site unknown_site;

/// Numbers the line if it is new. Once the numbers have run out, it is unknown.
Line line_at(graph::SourceLocation where);
Line line_at(Site& site);
inline Line callers_line() { return line_at(*__sluice_check_caller); }

/// Its file is null for the unknown line, and otherwise lasts for ever.
graph::SourceLocation location_of(Line line);

}  // namespace sluice::check
