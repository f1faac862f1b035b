/* Stereo convolution with no delay, in partitions of 64, 512 and 4,096 frames. */
#ifndef BEATWELL_CONVOLVER_H
#define BEATWELL_CONVOLVER_H

#include "checkpoint.h"

/* Audio thread. In place, on finite samples. False once its tail is over; it then needs no call until it is
 * fed. */
bool convolver_run(BwConvolver *convolver, Stereo *audio, bool is_fed);
bool convolver_is_ringing(const BwConvolver *convolver);
/* Audio thread. Ends its tail. */
void convolver_clear(BwConvolver *convolver);
/* Keeps all that running or clearing it may change. */
void convolver_keep(Checkpoint *checkpoint, BwConvolver *convolver);

#endif
