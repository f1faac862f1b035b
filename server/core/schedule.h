/* What waits for its frame. Its order does not depend on how early an op was sent. Audio thread only. */
#ifndef BEATWELL_SCHEDULE_H
#define BEATWELL_SCHEDULE_H

#include "voices.h"

enum { SCHEDULE_ROOM = 2 * BW_VOICES };

typedef struct {
    BwFade when;
    uint64_t order; /* Within a frame: clears, then starts by layer and id, then the rest as they came. */
    int64_t id;
    BwOpKind kind;
    BwShape shape;
} Due;

/* A binary heap. */
typedef struct {
    Due waiting[SCHEDULE_ROOM];
    int32_t count;
    uint64_t arrivals;
} Schedule;

/* False if there is no room, even without what waits for voices that are gone. */
bool schedule_add(Schedule *schedule, const BwOp *op, Voices *voices);
/* Takes the first, if it is due before that frame. */
bool schedule_take(Schedule *schedule, int64_t before, Due *due);

#endif
