/* Copies of memory, to put it back as it was. It allocates, so it is not for a stream's audio thread. */
#ifndef BEATWELL_CHECKPOINT_H
#define BEATWELL_CHECKPOINT_H

#include "block.h"

typedef struct Kept Kept;

typedef struct {
    Kept *last;
    bool has_failed; /* There was no memory for one of the copies. */
} Checkpoint;

void keep(Checkpoint *checkpoint, void *address, size_t bytes);
/* Keeps all that lies from one address up to another. */
void keep_between(Checkpoint *checkpoint, void *first, void *end);
/* Puts back all that was kept, and frees the copies. */
void restore(Checkpoint *checkpoint);

#endif
