#include "ears.h"

#include "lanes.h"
#include "platform.h"

#include <stdlib.h>

/* In radii a second: three turns of the head, or from one ear to the other in a tenth of a second. */
#define FASTEST 19.0
/* The filters follow once the place has moved by this share of its longest step: a degree at 48 kHz. */
#define FILTER_STEP_SHARE 0.7F

enum {
    DELAY_POINTS = 2 * (BW_EAR_LEAST_DELAY + 1),
    DELAY_PHASES = 32,
    LONGEST_SEGMENT = 4, /* Blocks. */
    MOST_TAPS = 256,
    LONGEST_DELAY = 256,
    COPIED_AT_ONCE = 2 * LANES,
    LONGEST_LINE = LONGEST_DELAY + COPIED_AT_ONCE,
    DELAYED_AT_ONCE = 4, /* Vectors. More would not fit in the registers. */
    TAPS_AT_ONCE = BW_EAR_TAP_GROUP / LANES
};

/* The weights of the frames from `first` frames ago on. */
typedef struct {
    float weights[DELAY_POINTS];
    ptrdiff_t first;
} Delay;

/* What moves evenly along a segment. */
typedef struct {
    float focus;
    float delay_frames[2];
} Pose;

struct Ears {
    Ears *next_spare;
    float place[3];        /* At the end of the segment. */
    float filter_place[3]; /* The place that the filters are for. */
    Pose poses[2];         /* At the segment's two ends. */
    int segment_blocks;
    int blocks_left;  /* After this one. */
    float focuses[2]; /* At the block's two ends. */
    bool delays_glide;
    bool filters_fade;
    Delay delays[2][2];                                     /* For each ear, at the block's two ends. */
    float floats[] __attribute__((aligned(sizeof(Lanes)))); /* Those of each `Ear`. */
};

typedef struct {
    float *taps;
    float *past_input;
    float *past_filtered;
    float *old_taps;
} Ear;

struct Head {
    int taps;
    int line_frames; /* Enough for the longest delay. */
    float longest_step;
    float *responses;
    float delays[BW_HEAD_RINGS * BW_HEAD_AZIMUTHS];
    /* By the number of later frames that are known, and then by the delay's fraction. */
    float delay_weights[BW_EAR_LEAST_DELAY + 1][DELAY_PHASES + 1][DELAY_POINTS];
    size_t ears_bytes;
    char *pool;
    int used;
    Ears *spare;
};

/* The old taps are seldom read, so they lie apart from the rest. */
static Ear ear_of(const Head *head, Ears *ears, ptrdiff_t side) {
    const ptrdiff_t taps = head->taps;
    const ptrdiff_t each = 2 * taps + head->line_frames;
    float *own = ears->floats + side * each;
    return (Ear){own, own + taps, own + 2 * taps, ears->floats + 2 * each + side * taps};
}

static void find_lagrange_weights(float *weights, int points, double delay) {
    for (int i = 0; i < points; i++) {
        double weight = 1;
        for (int other = 0; other < points; other++) {
            weight *= other == i ? 1 : (delay - other) / (i - other);
        }
        weights[i] = (float)weight;
    }
}

Head *head_new(const BwHeadSpec *spec, int sample_rate) {
    const int places = BW_HEAD_RINGS * BW_HEAD_AZIMUTHS;
    const float longest_delay = peak_of(spec->delays, places);
    const bool is_valid = is_within(spec->taps, 1, MOST_TAPS) && spec->taps % BW_EAR_TAP_GROUP == 0 &&
                          longest_delay <= LONGEST_DELAY &&
                          is_sane(peak_of(spec->responses, places * spec->taps));
    Head *head = is_valid ? calloc(1, sizeof *head) : NULL;
    if (!head) {
        return NULL;
    }
    head->taps = spec->taps;
    head->line_frames = (((int)longest_delay + DELAY_POINTS) / COPIED_AT_ONCE + 1) * COPIED_AT_ONCE;
    head->longest_step = (float)(FASTEST * BW_BLOCK / sample_rate);
    head->ears_bytes = sizeof(Ears) + 2 * (3 * (size_t)head->taps + head->line_frames) * sizeof(float);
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
    for (int later = 0; later <= BW_EAR_LEAST_DELAY; later++) {
        for (int phase = 0; phase <= DELAY_PHASES; phase++) {
            find_lagrange_weights(head->delay_weights[later][phase], 2 * (later + 1),
                                  later + (double)phase / DELAY_PHASES);
        }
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

int head_tail_frames(const Head *head) { return head->taps + head->line_frames; }

/* ---- Following a place ---- */

/* The angle from the x axis to a point with y >= 0, in half turns. It is within 0.02 degrees of atan2f, much
 * quicker, and the same on every system. */
INLINE float half_turns(float y, float x) {
    const float across = fabsf(x);
    const float tangent = (y < across ? y : across) / ((y < across ? across : y) + 1e-30F);
    const float squared = tangent * tangent;
    const float eighth =
        tangent * (0.25F + (1 - squared) * (0.06821F + squared * (-0.03384F + squared * 0.01114F)));
    const float quarter = y > across ? 0.5F - eighth : eighth;
    return x < 0 ? 1 - quarter : quarter;
}

/* The four points of the head's grid that lie round a direction, and each one's share of the focus. */
typedef struct {
    ptrdiff_t points[4];
    float shares[4];
} Corners;

INLINE Corners corners_at(float ring, float azimuth, float focus) {
    const int below = (int)smaller((int)ring, BW_HEAD_RINGS - 2);
    const int before = (int)smaller((int)azimuth, BW_HEAD_AZIMUTHS - 2);
    const float up = focus * (ring - (float)below);
    const float on = azimuth - (float)before;
    const ptrdiff_t point = below * BW_HEAD_AZIMUTHS + before;
    return (Corners){{point, point + 1, point + BW_HEAD_AZIMUTHS, point + BW_HEAD_AZIMUTHS + 1},
                     {(focus - up) * (1 - on), (focus - up) * on, up * (1 - on), up * on}};
}

INLINE void find_delay(const Head *head, float frames, Delay *delay) {
    const float phases = frames * DELAY_PHASES;
    const unsigned phase = (unsigned)(int)phases;
    const int64_t later = smaller(phase / DELAY_PHASES, BW_EAR_LEAST_DELAY);
    const float (*rows)[DELAY_POINTS] = &head->delay_weights[later][phase % DELAY_PHASES];
    LANES_AT(delay->weights) =
        LANES_AT(rows[0]) + (LANES_AT(rows[1]) - LANES_AT(rows[0])) * (phases - (float)(int)phase);
    delay->first = phase / DELAY_PHASES - later;
}

static void find_taps(const Head *head, const Corners *corners, float focus, Ear ear) {
    for (int tap = 0; tap < head->taps; tap += LANES) {
        Lanes sum = {tap ? 0 : 1 - focus};
        for (int i = 0; i < 4; i++) {
            sum += LANES_AT(head->responses + corners->points[i] * head->taps + tap) * corners->shares[i];
        }
        LANES_AT(ear.old_taps + tap) = LANES_AT(ear.taps + tap);
        LANES_AT(ear.taps + tap) = sum;
    }
}

static float squared_distance(const float from[3], const float to[3]) {
    const float way[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    return way[0] * way[0] + way[1] * way[1] + way[2] * way[2];
}

/* Has the segment end at `ears->place`. The filters go there too if they fade. */
static void design(const Head *head, Ears *ears) {
    const float *place = ears->place;
    const float level_squared = place[0] * place[0] + place[1] * place[1];
    const float focus = clamped(sqrtf(level_squared + place[2] * place[2]), 0, 1);
    const float ring = half_turns(sqrtf(level_squared), -place[2]) * (BW_HEAD_RINGS - 1);
    const float aside = half_turns(fabsf(place[0]), place[1]) * ((BW_HEAD_AZIMUTHS - 1) / 2.0F);
    Pose *pose = &ears->poses[1];
    *pose = (Pose){.focus = focus};
    for (int side = 0; side < 2; side++) {
        /* The right ear is the left one, mirrored. */
        const bool is_anticlockwise = side ? place[0] > 0 : place[0] < 0;
        const Corners corners =
            corners_at(ring, is_anticlockwise ? BW_HEAD_AZIMUTHS - 1 - aside : aside, focus);
        for (int i = 0; i < 4; i++) {
            pose->delay_frames[side] += head->delays[corners.points[i]] * corners.shares[i];
        }
        if (ears->filters_fade) {
            find_taps(head, &corners, focus, ear_of(head, ears, side));
            memcpy(ears->filter_place, place, sizeof ears->filter_place);
        }
    }
}

/* Has the block end with that share of its segment still to come. */
static void glide(const Head *head, Ears *ears, float left) {
    const Pose *from = &ears->poses[0];
    const Pose *to = &ears->poses[1];
    ears->focuses[1] = to->focus + (from->focus - to->focus) * left;
    for (int side = 0; side < 2; side++) {
        const float end = to->delay_frames[side];
        ears->delays[side][0] = ears->delays[side][1];
        find_delay(head, end + (from->delay_frames[side] - end) * left, &ears->delays[side][1]);
    }
}

static Ears *take_spare(Head *head) {
    Ears *ears = head->spare;
    if (ears) {
        head->spare = ears->next_spare;
    } else if (head->used < MOST_EARS) {
        char *aligned = head->pool + -(uintptr_t)head->pool % sizeof(Lanes);
        ears = (Ears *)(aligned + head->used++ * head->ears_bytes);
    }
    return ears;
}

Ears *ears_take(Head *head, const float place[3]) {
    Ears *ears = take_spare(head);
    if (ears) {
        memset(ears, 0, head->ears_bytes);
        memcpy(ears->place, place, sizeof ears->place);
        ears->filters_fade = true;
        ears->segment_blocks = 1;
        design(head, ears);
        glide(head, ears, 0);
    }
    return ears;
}

Ears *ears_take_like(Head *head, Ears *others) {
    Ears *ears = take_spare(head);
    if (ears) {
        memcpy(ears, others, head->ears_bytes);
    }
    for (int side = 0; ears && side < 2; side++) {
        const Ear ear = ear_of(head, ears, side);
        memset(ear.past_input, 0, head->taps * sizeof(float));
        memset(ear.past_filtered, 0, head->line_frames * sizeof(float));
    }
    return ears;
}

void ears_give_back(Head *head, Ears *ears) {
    ears->next_spare = head->spare;
    head->spare = ears;
}

bool ears_want_a_place(const Ears *ears) { return !ears->blocks_left; }

/* Slow motion has longer segments, which spare the work of `design`. */
bool ears_head_for(const Head *head, Ears *ears, const float place[3]) {
    const float distance = sqrtf(squared_distance(ears->place, place));
    const float filter_step = head->longest_step * FILTER_STEP_SHARE;
    ears->segment_blocks = ears->blocks_left =
        (int)clamped((float)ears->segment_blocks * filter_step / (distance + 1e-9F), 1, LONGEST_SEGMENT);
    const float reach = head->longest_step * (float)ears->segment_blocks;
    const float left = distance > reach ? 1 - reach / distance : 0;
    for (int i = 0; i < 3; i++) {
        ears->place[i] = place[i] - (place[i] - ears->place[i]) * left;
    }
    ears->poses[0] = ears->poses[1];
    ears->delays_glide = distance > 0;
    const float allowed = ears->delays_glide ? filter_step : 0;
    ears->filters_fade = squared_distance(ears->filter_place, ears->place) > allowed * allowed;
    if (ears->delays_glide || ears->filters_fade) {
        design(head, ears);
        return true;
    }
    return ears->focuses[1] > 0;
}

void ears_begin_block(const Head *head, Ears *ears) {
    ears->filters_fade &= ears->blocks_left-- == ears->segment_blocks;
    ears->focuses[0] = ears->focuses[1];
    if (ears->delays_glide) {
        glide(head, ears, (float)ears->blocks_left / (float)ears->segment_blocks);
    }
}

float ears_focus(const Ears *ears, int frame) {
    return ears->focuses[1] + (ears->focuses[0] - ears->focuses[1]) * (1 - (float)frame / BW_BLOCK);
}

/* ---- The sound ---- */

/* Taps that lie a whole vector apart need the same loads of the input, so several are applied at once. */
static void filter(const float *taps, int count, const float *input, float *output) {
    Lanes sums[BLOCK_LANES] = {0};
    for (int group = 0; group < count; group += BW_EAR_TAP_GROUP) {
#pragma GCC unroll 1
        for (ptrdiff_t tap = group; tap < group + LANES; tap++) {
#pragma GCC unroll 16
            for (ptrdiff_t at = 1 - TAPS_AT_ONCE; at < BLOCK_LANES; at++) {
                const Lanes delayed = LANES_AT(input + at * LANES - tap);
#pragma GCC unroll 4
                for (ptrdiff_t n = 0; n < TAPS_AT_ONCE; n++) {
                    if (at + n >= 0 && at + n < BLOCK_LANES) {
                        sums[at + n] += delayed * taps[tap + n * LANES];
                    }
                }
            }
        }
    }
    for (ptrdiff_t at = 0; at < BLOCK_LANES; at++) {
        LANES_AT(output + at * LANES) = sums[at];
    }
}

/* The block's crossfade, for the vector that begins on that frame. */
#define FADED(from, to, frame) ((from) + ((to) - (from)) * ((LANE_NUMBERS + (float)(frame)) / BW_BLOCK))

/* Crossfades from one delay to another. The compiler shares their loads if it sees that those are alike. */
INLINE void delay(const float *old_weights, const float *old_input, const float *weights, const float *input,
                  float *restrict output) {
#pragma GCC unroll 2
    for (ptrdiff_t at = 0; at < BW_BLOCK; at += DELAYED_AT_ONCE * LANES) {
        Lanes from[DELAYED_AT_ONCE] = {0};
        Lanes to[DELAYED_AT_ONCE] = {0};
#pragma GCC unroll 1
        for (ptrdiff_t i = 0; i < DELAY_POINTS; i++) {
            for (ptrdiff_t n = 0; n < DELAYED_AT_ONCE; n++) {
                from[n] += LANES_AT(old_input + at + n * LANES - i) * old_weights[i];
                to[n] += LANES_AT(input + at + n * LANES - i) * weights[i];
            }
        }
        for (ptrdiff_t n = 0; n < DELAYED_AT_ONCE; n++) {
            if (old_weights != weights) {
                to[n] = FADED(from[n], to[n], at + n * LANES);
            }
            LANES_AT(output + at + n * LANES) = to[n];
        }
    }
}

static void run_delay(const Delay ends[2], bool glides, const float *input, float *restrict output) {
    const float *delayed = input - ends[1].first;
    if (!glides) {
        delay(ends[1].weights, delayed, ends[1].weights, delayed, output);
    } else if (ends[0].first == ends[1].first) {
        delay(ends[0].weights, delayed, ends[1].weights, delayed, output);
    } else {
        delay(ends[0].weights, input - ends[0].first, ends[1].weights, delayed, output);
    }
}

/* Two vectors at a time, or the compiler would call memmove, which is slower for so few. */
INLINE void copy_lanes(float *into, const float *from, ptrdiff_t count) {
    for (ptrdiff_t at = 0; at < count; at += COPIED_AT_ONCE) {
        LANES_AT(into + at) = LANES_AT(from + at);
        LANES_AT(into + at + LANES) = LANES_AT(from + at + LANES);
    }
}

void ears_run(const Head *head, Ears *ears, Stereo *audio, int channels, int first, int count) {
    const int taps = head->taps;
    const int line = head->line_frames;
    _Alignas(sizeof(Lanes)) float inputs[2][MOST_TAPS + BW_BLOCK];
    _Alignas(sizeof(Lanes)) float lines[2][LONGEST_LINE + BW_BLOCK];
    if (first) {
        memset(inputs, 0, sizeof inputs);
        memset(lines, 0, sizeof lines);
    }
    /* Each step is taken for both ears before the next, so that a load seldom waits for a store. */
    for (int side = 0; side < 2; side++) {
        float *input = inputs[side] + MOST_TAPS;
        copy_lanes(input, audio->sides[channels == 2 ? side : 0], BW_BLOCK);
        copy_lanes(input + first - taps, ear_of(head, ears, side).past_input, taps);
    }
    for (int side = 0; side < 2; side++) {
        const Ear ear = ear_of(head, ears, side);
        const float *input = inputs[side] + MOST_TAPS;
        float *filtered = lines[side] + LONGEST_LINE;
        filter(ear.taps, taps, input, filtered);
        if (ears->filters_fade) {
            float old[BW_BLOCK];
            filter(ear.old_taps, taps, input, old);
            for (int at = 0; at < BW_BLOCK; at += LANES) {
                LANES_AT(filtered + at) = FADED(LANES_AT(old + at), LANES_AT(filtered + at), at);
            }
        }
        copy_lanes(ear.past_input, input + first + count - taps, taps);
        copy_lanes(filtered + first - line, ear.past_filtered, line);
    }
    for (int side = 0; side < 2; side++) {
        const float *filtered = lines[side] + LONGEST_LINE;
        run_delay(ears->delays[side], ears->delays_glide, filtered, audio->sides[side]);
        copy_lanes(ear_of(head, ears, side).past_filtered, filtered + first + count - line, line);
    }
}
