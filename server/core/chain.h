/* A graph of the synth library: when it runs, when it sleeps, and how it starts afresh. */
#ifndef BEATWELL_CHAIN_H
#define BEATWELL_CHAIN_H

#include "checkpoint.h"

typedef struct {
    BwLock calls;
    bool is_held;
    int token;
} Lock;

/* All of these are for the audio thread. */

void lock_release(Lock *lock);

/* Runs it on the lanes that it was fed. False if its output was not finite: it then gives silence, and starts
 * afresh. */
bool chain_run(BwChain *chain, Lock *lock, Stereo *output, bool is_fed);
bool chain_is_ringing(const BwChain *chain);
/* Puts it back as it was built. */
void chain_clear(BwChain *chain, Lock *lock);
/* Keeps all that running or clearing it may change. */
void chain_keep(Checkpoint *checkpoint, BwChain *chain);

#endif
