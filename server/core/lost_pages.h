/* Reading a mapped file past its end raises SIGBUS, and any program may cut a cached file short. */
#ifndef BEATWELL_LOST_PAGES_H
#define BEATWELL_LOST_PAGES_H

#include "regions.h"

/* Builder. From now on, what is lost of these regions' files reads as silence. Other faults go to the
 * handler that the process had. Windows needs none of this, as it does not let a mapped file shrink. */
void guard_regions(const Regions *regions);
void unguard_regions(const Regions *regions);

#endif
