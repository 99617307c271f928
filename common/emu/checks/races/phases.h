/* Reads of a tile between two phases of an mbarrier, as behind a cuda::barrier.
 *
 * They need no record each. Once all that was written to a stretch of shared memory is known to
 * come before the reader, it is enough to keep when each warp last read there. A write that this
 * does not show to come after them all fails the speculation, and the launch runs again with every
 * record. */
#ifndef CHECKS_RACES_PHASES_H
#define CHECKS_RACES_PHASES_H

#include "checks/races/records.h"

/* NULL if the run is to record every read. Free it with free(). */
struct Phases *phases_new(const Speculation *speculation, const Block *block);

/* Whether a plain load, or with `leads` its whole series, may go to phases_read in place of the
 * records. */
bool phases_admit(RaceBlock *block, const Warp *warp, const Access *access, bool leads);
void phases_read(RaceBlock *block, const Warp *warp, const Access *access);

/* Call for each write to shared memory that is recorded. */
void phases_write(RaceBlock *block, const Warp *warp, const Touch *touch);

#endif
