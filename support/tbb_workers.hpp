#pragma once

/// TBB's workers, as far as fork and exit have to know of them. TBB is made for neither.
namespace sluice {

/// From a worker that enters an arena. From then on, fork gives it a moment to fall asleep first.
void note_tbb_worker();

/// Whether the calling thread has been noted.
bool is_tbb_worker();

}  // namespace sluice
