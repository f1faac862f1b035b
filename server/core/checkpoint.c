#include "checkpoint.h"

#include <stdlib.h>

struct Kept {
    Kept *before;
    BwSpan span;
    char copy[];
};

void keep(Checkpoint *checkpoint, void *address, size_t bytes) {
    Kept *kept = malloc(sizeof *kept + bytes);
    if (!kept) {
        checkpoint->has_failed = true;
        return;
    }
    kept->before = checkpoint->last;
    kept->span = (BwSpan){address, bytes};
    memcpy(kept->copy, address, bytes);
    checkpoint->last = kept;
}

void keep_between(Checkpoint *checkpoint, void *first, void *end) {
    keep(checkpoint, first, (size_t)((char *)end - (char *)first));
}

void restore(Checkpoint *checkpoint) {
    while (checkpoint->last) {
        Kept *kept = checkpoint->last;
        memcpy(kept->span.address, kept->copy, kept->span.bytes);
        checkpoint->last = kept->before;
        free(kept);
    }
}
