#include "voices.h"

#include "steady_voices.h"

enum { VOICES_FETCHED_AHEAD = 8 };

static int32_t *bucket_of(Voices *voices, int64_t id) { return &voices->buckets[(uint64_t)id % BW_VOICES]; }

Voice *voices_find(Voices *voices, int64_t id) {
    int32_t slot = *bucket_of(voices, id);
    while (slot && voices->slots[slot].id != id) {
        slot = voices->next[slot];
    }
    return slot ? &voices->slots[slot] : NULL;
}

bool voices_add(Voices *voices, const BwOp *op) {
    const int32_t slot = voices->spare ? voices->spare : voices->used + 1;
    if (slot > BW_VOICES || voices_find(voices, op->id) || !voice_init(&voices->slots[slot], op)) {
        return false;
    }
    if (voices->spare) {
        voices->spare = voices->next[slot];
    } else {
        voices->used++;
    }
    voices->next[slot] = *bucket_of(voices, op->id);
    *bucket_of(voices, op->id) = slot;
    return true;
}

static void find_joins(Voices *voices, int64_t block_frame) {
    voices->join_count = 0;
    for (int32_t i = 0; i < voices->sounding_count && voices->join_count < MOST_JOINS; i++) {
        const Voice *voice = &voices->slots[voices->sounding[i]];
        if (voice->is_placed && ends_at_a_join(voice) &&
            is_within(voice->release.frame + 1 - block_frame, 0, BW_BLOCK - 1)) {
            voices->joins[voices->join_count++] = voices->sounding[i];
        }
    }
    voices->has_found_joins = true;
}

/* The voice that ends on the frame and at the place where this one begins, or NULL. */
static Voice *find_voice_before(Voices *voices, const Voice *voice, int64_t block_frame) {
    if (!voices->has_found_joins) {
        find_joins(voices, block_frame);
    }
    const float *place = voice->shape.direction;
    for (int i = 0; i < voices->join_count; i++) {
        Voice *other = &voices->slots[voices->joins[i]];
        const float *its = other->shape.direction;
        if (other->release.frame + 1 == voice->start && its[0] == place[0] && its[1] == place[1] &&
            its[2] == place[2]) {
            return other;
        }
    }
    return NULL;
}

void voices_begin(Voices *voices, Voice *voice, const Pass *pass) {
    Voice *before = voice->is_placed ? find_voice_before(voices, voice, pass->frame) : NULL;
    if (before) {
        voice_go_on_from(voice, before, pass);
    }
    voice->has_begun = true;
    voices->sounding[voices->sounding_count++] = (int32_t)(voice - voices->slots);
}

void voices_remove(Voices *voices, Voice *voice) {
    const int32_t slot = (int32_t)(voice - voices->slots);
    int32_t *link = bucket_of(voices, voice->id);
    while (*link != slot) {
        link = &voices->next[*link];
    }
    *link = voices->next[slot];
    voices->next[slot] = voices->spare;
    voices->spare = slot;
}

void voices_mix(Voices *voices, const Pass *pass) {
    SteadyVoices batch;
    batch.count = 0;
    int32_t kept = 0;
    for (int32_t i = 0; i < voices->sounding_count; i++) {
        if (i + VOICES_FETCHED_AHEAD < voices->sounding_count) {
            const Voice *coming = &voices->slots[voices->sounding[i + VOICES_FETCHED_AHEAD]];
            __builtin_prefetch(coming);
            __builtin_prefetch(&coming->gains);
            __builtin_prefetch(&coming->ears);
        }
        Voice *voice = &voices->slots[voices->sounding[i]];
        if (!steady_take(&batch, voice, pass)) {
            steady_mix(&batch, pass);
            voice_mix(voice, pass, pass->frame + BW_BLOCK);
        }
        if (voice->is_over) {
            voice_drop_ears(voice, pass->head);
            voices_remove(voices, voice);
        } else {
            voices->sounding[kept++] = voices->sounding[i];
        }
    }
    steady_mix(&batch, pass);
    voices->sounding_count = kept;
    voices->has_found_joins = false;
}

void voices_end_all(Voices *voices, const Pass *pass) {
    voices->has_found_joins = false;
    while (voices->sounding_count) {
        Voice *voice = &voices->slots[voices->sounding[--voices->sounding_count]];
        voice_drop_ears(voice, pass->head);
        voices_remove(voices, voice);
    }
}
