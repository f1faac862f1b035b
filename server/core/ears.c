#include "ears.h"

#include "lanes.h"
#include "platform.h"

#include <stdlib.h>

#define SEGMENT_SECONDS (128 / 48000.0)
/* In radii a second: three turns of the head, or from one ear to the other in a tenth of a second. */
#define FASTEST 19.0

enum {
    DELAY_POINTS = 2 * (BW_EAR_LEAST_DELAY + 1),
    MOST_TAPS = 256,
    LONGEST_DELAY = 256,
    RUN = 4 /* Lanes of output that are summed at once. */
};

/* Taps from `first` on. They are zero from `end`. */
typedef struct {
    int first;
    int end;
} Span;

struct Ears {
    Ears *next_spare;
    float place[3];   /* At the end of the segment. */
    float focuses[2]; /* At its two ends. */
    int block;        /* Of the segment. */
    bool is_moving;
    Span spans[2];      /* For each ear: of `taps` and `changes` together, */
    Span last_spans[2]; /* and of the taps at the segment's end. */
    /* For each ear: its taps at the segment's end, their changes along it, and its past and present input. */
    float floats[] __attribute__((aligned(sizeof(Lanes))));
};

struct Head {
    int taps;
    int length; /* Of a filter with the longest delay. */
    int segment_blocks;
    float longest_step;
    float *responses;
    float delays[BW_HEAD_RINGS * BW_HEAD_AZIMUTHS];
    size_t ears_bytes;
    char *pool;
    int used;
    Ears *spare;
};

static ptrdiff_t floats_an_ear(const Head *head) { return 3 * head->length + BW_BLOCK; }
static float *taps_of(const Head *head, Ears *ears, int ear) {
    return ears->floats + ear * floats_an_ear(head);
}
static float *changes_of(const Head *head, Ears *ears, int ear) {
    return taps_of(head, ears, ear) + head->length;
}
static float *past_of(const Head *head, Ears *ears, int ear) {
    return changes_of(head, ears, ear) + head->length;
}

Head *head_new(const BwHeadSpec *spec, int sample_rate) {
    const int places = BW_HEAD_RINGS * BW_HEAD_AZIMUTHS;
    const float longest_delay = peak_of(spec->delays, places);
    const bool is_valid = is_within(spec->taps, LANES, MOST_TAPS) && spec->taps % LANES == 0 &&
                          longest_delay <= LONGEST_DELAY &&
                          is_sane(peak_of(spec->responses, places * spec->taps));
    Head *head = is_valid ? calloc(1, sizeof *head) : NULL;
    if (!head) {
        return NULL;
    }
    head->taps = spec->taps;
    head->length = spec->taps + DELAY_POINTS + ((int)longest_delay + LANES - 1) / LANES * LANES;
    head->segment_blocks = (int)larger(llround(SEGMENT_SECONDS * sample_rate / BW_BLOCK), 1);
    head->longest_step = (float)(FASTEST * head->segment_blocks * BW_BLOCK / sample_rate);
    head->ears_bytes = sizeof(Ears) + 2 * floats_an_ear(head) * sizeof(float);
    head->pool = calloc(MOST_EARS + 1, head->ears_bytes);
    head->responses = resident_alloc((size_t)places * spec->taps * sizeof(float));
    if (!head->pool || !head->responses) {
        head_free(head);
        return NULL;
    }
    memcpy(head->responses, spec->responses, (size_t)places * spec->taps * sizeof(float));
    for (int i = 0; i < places; i++) {
        head->delays[i] = fabsf(spec->delays[i]);
    }
    return head;
}

void head_free(Head *head) {
    if (head) {
        free(head->pool);
        resident_free(head->responses);
    }
    free(head);
}

void head_keep(Checkpoint *checkpoint, Head *head) {
    keep(checkpoint, head, sizeof *head);
    keep(checkpoint, head->pool, (head->used + 1) * head->ears_bytes);
}

int head_tail_frames(const Head *head) { return head->length; }

/* Lagrange's weights for a delay. Near 0 there are fewer, as no later input is known. Returns their span. */
static Span delay_weights(float delay, float weights[DELAY_POINTS]) {
    static const float binomials[DELAY_POINTS / 2][DELAY_POINTS] = {
        {1, -1}, {1, -3, 3, -1}, {1, -5, 10, -10, 5, -1}, {1, -7, 21, -35, 35, -21, 7, -1}};
    const int before = (int)smaller((int)delay, BW_EAR_LEAST_DELAY);
    const int first = (int)delay - before;
    const float fraction = delay - (float)(int)delay;
    float sum = 0;
    for (int i = 0; i < DELAY_POINTS; i++) {
        weights[i] = binomials[before][i] / ((fraction > 1e-20F ? fraction : 1e-20F) + (float)(before - i));
    }
    for (int i = 0; i < DELAY_POINTS; i++) {
        sum += weights[i];
    }
    for (int i = 0; i < DELAY_POINTS; i++) {
        weights[i] /= sum;
    }
    return (Span){first, first + 2 * before + 1};
}

/* Writes one ear's taps for a place on the head's grid, into zeros. */
static Span design_ear(const Head *head, float ring, float azimuth, float focus, float *taps) {
    const int below = (int)smaller((int)ring, BW_HEAD_RINGS - 2);
    const int before = (int)smaller((int)azimuth, BW_HEAD_AZIMUTHS - 2);
    const float up = ring - (float)below;
    const float on = azimuth - (float)before;
    const float shares[4] = {focus * (1 - up) * (1 - on), focus * (1 - up) * on, focus * up * (1 - on),
                             focus * up * on};
    const ptrdiff_t corner = below * BW_HEAD_AZIMUTHS + before;
    const ptrdiff_t corners[4] = {corner, corner + 1, corner + BW_HEAD_AZIMUTHS,
                                  corner + BW_HEAD_AZIMUTHS + 1};
    float padded[MOST_TAPS + 2 * LANES];
    float *response = padded + LANES;
    LANES_AT(padded) = LANES_AT(response + head->taps) = (Lanes){0};
    for (int tap = 0; tap < head->taps; tap += LANES) {
        Lanes sum = {tap ? 0 : 1 - focus};
        for (int i = 0; i < 4; i++) {
            sum += LANES_AT(head->responses + corners[i] * head->taps + tap) * shares[i];
        }
        LANES_AT(response + tap) = sum;
    }
    float delay = 0;
    for (int i = 0; i < 4; i++) {
        delay += head->delays[corners[i]] * shares[i];
    }
    float weights[DELAY_POINTS];
    const Span span = delay_weights(delay, weights);
    for (int tap = 0; tap < head->taps + LANES; tap += LANES) {
        Lanes sum = {0};
        for (int i = 0; i < DELAY_POINTS; i++) {
            sum += LANES_AT(response + tap - i) * weights[i];
        }
        LANES_AT(taps + span.first + tap) = sum;
    }
    return (Span){span.first, span.end + head->taps};
}

static float length_of(const float vector[3]) {
    return sqrtf(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

/* Begins a segment that ends at `ears->place`. */
static void design(const Head *head, Ears *ears) {
    const float *place = ears->place;
    const float level = sqrtf(place[0] * place[0] + place[1] * place[1]);
    const float ring = clamped(0.5F + atan2f(place[2], level) / (float)PI, 0, 1) * (BW_HEAD_RINGS - 1);
    const float turns = atan2f(place[0], place[1]) / (float)(2 * PI);
    ears->focuses[1] = clamped(length_of(place), 0, 1);
    for (int ear = 0; ear < 2; ear++) {
        const float own_turns = ear ? -turns : turns; /* The right ear is the left one, mirrored. */
        const float azimuth = (own_turns < 0 ? own_turns + 1 : own_turns) * (BW_HEAD_AZIMUTHS - 1);
        float *taps = taps_of(head, ears, ear);
        float *changes = changes_of(head, ears, ear);
        for (int tap = 0; tap < head->length; tap += LANES) {
            LANES_AT(changes + tap) = LANES_AT(taps + tap);
            LANES_AT(taps + tap) = (Lanes){0};
        }
        const Span before = ears->last_spans[ear];
        const Span span = ears->last_spans[ear] = design_ear(head, ring, azimuth, ears->focuses[1], taps);
        ears->spans[ear] = (Span){(int)smaller(before.first, span.first), (int)larger(before.end, span.end)};
        for (int tap = 0; tap < head->length; tap += LANES) {
            LANES_AT(changes + tap) = LANES_AT(taps + tap) - LANES_AT(changes + tap);
        }
    }
}

Ears *ears_take(Head *head, const float place[3]) {
    Ears *ears = head->spare;
    if (ears) {
        head->spare = ears->next_spare;
    } else if (head->used < MOST_EARS) {
        char *aligned = head->pool + -(uintptr_t)head->pool % sizeof(Lanes);
        ears = (Ears *)(aligned + head->used++ * head->ears_bytes);
    } else {
        return NULL;
    }
    memset(ears, 0, head->ears_bytes);
    memcpy(ears->place, place, sizeof ears->place);
    design(head, ears);
    ears->block = head->segment_blocks - 1;
    return ears;
}

void ears_give_back(Head *head, Ears *ears) {
    ears->next_spare = head->spare;
    head->spare = ears;
}

bool ears_begin_block(const Head *head, Ears *ears, const float place[3]) {
    for (int ear = 0; ear < 2; ear++) {
        float *past = past_of(head, ears, ear);
        for (int i = 0; i < head->length; i += LANES) {
            LANES_AT(past + i) = LANES_AT(past + BW_BLOCK + i);
        }
    }
    if (++ears->block < head->segment_blocks) {
        return true;
    }
    ears->block = 0;
    ears->focuses[0] = ears->focuses[1];
    const float way[3] = {place[0] - ears->place[0], place[1] - ears->place[1], place[2] - ears->place[2]};
    const float distance = length_of(way);
    ears->is_moving = distance > 0;
    if (!ears->is_moving) {
        memcpy(ears->spans, ears->last_spans, sizeof ears->spans);
        return ears->focuses[1] > 0;
    }
    const float left = distance > head->longest_step ? 1 - head->longest_step / distance : 0;
    for (int i = 0; i < 3; i++) {
        ears->place[i] = place[i] - way[i] * left;
    }
    design(head, ears);
    return true;
}

/* The share of the segment that is still to come, on that frame of the block. */
static float share_left(const Head *head, const Ears *ears, int frame) {
    return 1 - (float)(ears->block * BW_BLOCK + frame) / (float)(head->segment_blocks * BW_BLOCK);
}

float ears_focus(const Head *head, const Ears *ears, int frame) {
    return ears->focuses[1] + (ears->focuses[0] - ears->focuses[1]) * share_left(head, ears, frame);
}

INLINE void filter(const float *taps, const float *changes, Span span, const float *input, const float *lefts,
                   float *output, bool is_moving) {
    Lanes sums[RUN] = {0};
    Lanes change_sums[RUN] = {0};
    for (int tap = span.first; tap < span.end; tap++) {
        for (ptrdiff_t i = 0; i < RUN; i++) {
            const Lanes delayed = LANES_AT(input + i * LANES - tap);
            sums[i] += delayed * taps[tap];
            if (is_moving) {
                change_sums[i] += delayed * changes[tap];
            }
        }
    }
    for (ptrdiff_t i = 0; i < RUN; i++) {
        LANES_AT(output + i * LANES) = sums[i] - change_sums[i] * LANES_AT(lefts + i * LANES);
    }
}

void ears_run(const Head *head, Ears *ears, Stereo *audio, int channels, int first, int count) {
    float lefts[BW_BLOCK];
    fill_line(lefts, 0, BW_BLOCK, share_left(head, ears, 0), share_left(head, ears, BW_BLOCK));
    for (int ear = 0; ear < 2; ear++) {
        float *input = past_of(head, ears, ear) + head->length;
        const float *source = audio->sides[channels == 2 ? ear : 0];
        if (count == BW_BLOCK) {
            memcpy(input, source, BW_BLOCK * sizeof *input);
        } else {
            memcpy(input + first, source + first, count * sizeof *input);
        }
    }
    for (int ear = 0; ear < 2; ear++) {
        const float *taps = taps_of(head, ears, ear);
        const float *changes = changes_of(head, ears, ear);
        const float *input = past_of(head, ears, ear) + head->length;
        for (int at = first / (RUN * LANES) * RUN * LANES; at < first + count; at += RUN * LANES) {
            if (ears->is_moving) {
                filter(taps, changes, ears->spans[ear], input + at, lefts + at, audio->sides[ear] + at, true);
            } else {
                filter(taps, changes, ears->spans[ear], input + at, lefts + at, audio->sides[ear] + at,
                       false);
            }
        }
    }
}
