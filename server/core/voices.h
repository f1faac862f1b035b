/* The pool of voices: found by id, and mixed in the order in which they began. Audio thread only. */
#ifndef BEATWELL_VOICES_H
#define BEATWELL_VOICES_H

#include "voice.h"

enum { MOST_JOINS = 256 };

/* Slots are numbered from 1 up, so that zeroed memory is an empty pool. */
typedef struct {
    Voice slots[BW_VOICES + 1];
    int32_t next[BW_VOICES + 1]; /* In a slot's bucket, or among the spare ones. */
    int32_t buckets[BW_VOICES];
    int32_t sounding[BW_VOICES];
    int32_t sounding_count;
    int32_t used;
    int32_t spare;
    int32_t joins[MOST_JOINS]; /* The placed voices that end at a join in this block, */
    int32_t join_count;
    bool has_found_joins; /* once a placed voice has begun in it. */
} Voices;

Voice *voices_find(Voices *voices, int64_t id);
/* A voice that waits for its frame. False if the op is malformed, or there is no room. */
bool voices_add(Voices *voices, const BwOp *op);
/* For a voice that waits. */
void voices_begin(Voices *voices, Voice *voice, const Pass *pass);
void voices_remove(Voices *voices, Voice *voice);
/* Mixes all that sound to the end of the block, and removes those that are over. */
void voices_mix(Voices *voices, const Pass *pass);
void voices_end_all(Voices *voices, const Pass *pass);

#endif
