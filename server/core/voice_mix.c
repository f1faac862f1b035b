/* A voice's samples: read at a moving rate, filtered, faded, panned, and added to its buses. */
#include "voice.h"

#define NEAR_ONE 0.125

enum { TAPS = 4, RUN = 8, LONGEST_WINDOW = BW_BLOCK * FASTEST_RATE + 2 * TAPS, HINT_FRAMES = 1 << 15 };

/* The part of a block in which a voice sounds, and its shape at each end. */
typedef struct {
    int first;
    int count;
    BwShape from;
    BwShape to;
} Stretch;

/* One channel of some clip frames, which may lie before the clip, after it, or round its loop. */
static void copy_frames(const Voice *voice, const float *samples, int64_t frame, int count, float *into) {
    const int64_t end = voice->loop_to ? voice->loop_to : voice->clip.frames;
    for (int done = 0; done < count;) {
        if (frame >= end && voice->loop_to) {
            frame = voice->loop_from + (frame - end) % (end - voice->loop_from);
        }
        if (frame < 0 || frame >= end) {
            into[done++] = 0;
            frame++;
            continue;
        }
        const int run = (int)smaller(count - done, end - frame);
        if (voice->clip.channels == 1) {
            memcpy(into + done, samples + frame, run * sizeof *into);
        } else {
            for (int i = 0; i < run; i++) {
                into[done + i] = samples[2 * (frame + i)];
            }
        }
        done += run;
        frame += run;
    }
}

static inline float picked(int32_t sign, float negative, float zero, float positive) {
    const float other = sign < 0 ? negative : positive;
    return sign ? other : zero;
}

static inline float hermite(float before, float from, float to, float after, float share) {
    const float cubic = 0.5F * (after - before) + 1.5F * (from - to);
    const float square = before - 2.5F * from + 2 * to - 0.5F * after;
    return ((cubic * share + square) * share + 0.5F * (to - before)) * share + from;
}

/* A whole block at a rate near 1, as most Doppler shifts are. Within a run of RUN samples each index is then
 * at most one off a count, so their points are picked from whole vectors. It reads one frame
 * before the window, and up to two past it.
 */
static void interpolate_near_one(const float *restrict window, const int32_t *restrict indexes,
                                 const float *restrict shares, float *restrict into) {
    for (int run = 0; run < BW_BLOCK; run += RUN) {
        const float *first = window + indexes[run];
#pragma GCC unroll 1 /* Or GCC unrolls it before it can be vectorized. */
        for (int i = 0; i < RUN; i++) {
            const int32_t off = indexes[run + i] - indexes[run] - i;
            const float p[TAPS + 2] = {first[i - 1], first[i],     first[i + 1],
                                       first[i + 2], first[i + 3], first[i + 4]};
            into[run + i] =
                hermite(picked(off, p[0], p[1], p[2]), picked(off, p[1], p[2], p[3]),
                        picked(off, p[2], p[3], p[4]), picked(off, p[3], p[4], p[5]), shares[run + i]);
        }
    }
}

/* Four-point Hermite interpolation, at a rate that moves evenly across the stretch. */
static void resample(const Voice *voice, const float *samples, const Stretch *stretch, float *into) {
    const int64_t whole = (int64_t)voice->position;
    const float fraction = (float)(voice->position - (double)whole);
    const float rate = (float)stretch->from.rate;
    const float bend = (float)((stretch->to.rate - stretch->from.rate) / stretch->count / 2);
    const float last = (float)(stretch->count - 1);
    int32_t indexes[BW_BLOCK];
    float shares[BW_BLOCK];
    int32_t reach = 0;
    for (int i = 0; i < BW_BLOCK; i++) {
        const float n = (float)i < last ? (float)i : last;
        const float at = fraction + n * (rate + bend * n);
        indexes[i] = (int32_t)at;
        shares[i] = at - (float)indexes[i];
        reach = indexes[i] > reach ? indexes[i] : reach;
    }
    float copied[LONGEST_WINDOW];
    const float *window = copied;
    if (voice->clip.channels == 1 && whole > 1 &&
        whole + reach + TAPS + 2 <= (voice->loop_to ? voice->loop_to : voice->clip.frames)) {
        window = samples + whole - 1;
        if (stretch->count == BW_BLOCK && fabs(stretch->from.rate - 1) < NEAR_ONE &&
            fabs(stretch->to.rate - 1) < NEAR_ONE) {
            interpolate_near_one(window, indexes, shares, into);
            return;
        }
    } else {
        copy_frames(voice, samples, whole - 1, reach + TAPS, copied);
    }
    float points[BW_BLOCK][TAPS];
    for (int i = 0; i < BW_BLOCK; i++) {
        memcpy(points[i], window + indexes[i], sizeof points[i]);
    }
    float partial[BW_BLOCK];
    float *result = stretch->count == BW_BLOCK ? into : partial;
    for (int i = 0; i < BW_BLOCK; i++) {
        result[i] = hermite(points[i][0], points[i][1], points[i][2], points[i][3], shares[i]);
    }
    if (result != into) {
        memcpy(into, result, stretch->count * sizeof *into);
    }
}

/* Multiplies by the square of a quarter of a cosine or, going in, of a sine. */
static void apply_fade(float *gains, BwFade fade, int64_t block_frame, bool going_in) {
    const int64_t elapsed = block_frame - fade.frame;
    if (!fade.frames || (going_in ? elapsed >= fade.frames : elapsed <= -BW_BLOCK)) {
        return;
    }
    for (int i = 0; i < BW_BLOCK; i++) {
        const float share = clamped(((float)elapsed + (float)i) / (float)fade.frames, 0, 1);
        const float x = going_in ? share : 1 - share;
        const float xx = x * x;
        /* sin(x × π / 2), to within 1e-6, and exact at both ends. */
        const float sine =
            x + x * (1 - xx) * (0.57079631F + xx * (-0.07516710F + xx * (0.00452115F - xx * 0.00015043F)));
        gains[i] *= sine * sine;
    }
}

/* A value for each frame of the block, on the line between those at the stretch's two ends. */
static void fill_line(float *into, const Stretch *stretch, float from, float to) {
    const float slope = (to - from) / (float)stretch->count;
    for (int i = 0; i < BW_BLOCK; i++) {
        into[i] = from + slope * (float)(i - stretch->first);
    }
}

static void add_to_bus(Stereo *bus, const Stereo *audio, const Stretch *stretch, float from, float to) {
    float gains[BW_BLOCK];
    fill_line(gains, stretch, from, to);
    for (int side = 0; bus && side < 2; side++) {
        add_shaped(bus->sides[side], audio->sides[side], gains);
    }
}

static void narrow(Stereo *audio, const Stretch *stretch) {
    float widths[BW_BLOCK];
    fill_line(widths, stretch, stretch->from.width, stretch->to.width);
    for (int i = 0; i < BW_BLOCK; i++) {
        const float moved = (audio->sides[0][i] - audio->sides[1][i]) * (1 - widths[i]) / 2;
        audio->sides[0][i] -= moved;
        audio->sides[1][i] += moved;
    }
}

static void mix_stretch(Voice *voice, const Pass *pass, const float *samples, const Stretch *stretch) {
    const bool stereo = voice->clip.channels == 2;
    Stereo audio;
    for (int channel = 0; channel < (stereo ? 2 : 1); channel++) {
        silence_side(audio.sides[channel]);
        float *into = audio.sides[channel] + stretch->first;
        if (stretch->from.rate == 1 && stretch->to.rate == 1 && voice->position == floor(voice->position)) {
            copy_frames(voice, samples + channel, (int64_t)voice->position, stretch->count, into);
        } else {
            resample(voice, samples + channel, stretch, into);
        }
        if (stretch->from.cutoff_hz < OPEN_HZ || stretch->to.cutoff_hz < OPEN_HZ) {
            low_pass_run(&voice->filter, channel, stretch->from.cutoff_hz, stretch->to.cutoff_hz,
                         pass->sample_rate, into, stretch->count);
        }
    }
    if (stereo && (stretch->from.width < 1 || stretch->to.width < 1)) {
        narrow(&audio, stretch);
    }
    float envelope[BW_BLOCK];
    fill(envelope, (Signal){.steady = voice->level});
    for (int i = 0; i < BW_FADERS && voice->route.faders[i] != BW_NONE; i++) {
        float fader[BW_BLOCK];
        fill(fader, controls_read(pass->controls, voice->route.faders[i]));
        scale(envelope, fader);
    }
    apply_fade(envelope, voice->fade_in, pass->frame, true);
    apply_fade(envelope, voice->release, pass->frame, false);
    apply_fade(envelope, voice->cut, pass->frame, false);
    const bool is_moving = pass->frame + stretch->first < voice->move.frame + voice->move.frames;
    float reached[2];
    if (is_moving) {
        voice_find_gains(voice, &stretch->to, reached);
    }
    for (int side = 1; side >= 0; side--) { /* The right first, as a mono voice's is made from its left. */
        const float from = is_moving ? voice->reached_gains[side] : voice->gains[side];
        const float to = is_moving ? reached[side] : from;
        voice->reached_gains[side] = to;
        const float slope = (to - from) / (float)stretch->count;
        const float *source = audio.sides[stereo ? side : 0];
        for (int i = 0; i < BW_BLOCK; i++) {
            audio.sides[side][i] = source[i] * (envelope[i] * (from + slope * (float)(i - stretch->first)));
        }
    }
    add_to_bus(plan_bus(pass->plan, voice->route.bus), &audio, stretch, 1, 1);
    add_to_bus(plan_bus(pass->plan, voice->route.send_bus), &audio, stretch, stretch->from.send,
               stretch->to.send);
}

static void advance(Voice *voice, const Pass *pass, double clip_frames) {
    const int64_t before = (int64_t)voice->position;
    voice->position = fmin(voice->position + clip_frames, (double)FRAME_LIMIT);
    /* It wraps a frame late, so that the frame before the position is still the one that was played. */
    if (voice->loop_to && voice->position >= (double)voice->loop_to + 1) {
        const double length = (double)(voice->loop_to - voice->loop_from);
        voice->position =
            (double)voice->loop_from + 1 + fmod(voice->position - (double)voice->loop_to - 1, length);
    }
    if (before / HINT_FRAMES != (int64_t)voice->position / HINT_FRAMES) {
        regions_hint(pass->regions, &voice->clip, (int64_t)voice->position);
        if (voice->loop_to) {
            regions_hint(pass->regions, &voice->clip, voice->loop_from);
        }
    }
}

static bool has_ended(BwFade fade, int64_t frame) { return fade.frames && frame >= fade.frame + fade.frames; }

void voice_mix(Voice *voice, const Pass *pass, int64_t until) {
    const int64_t from = larger(voice->mixed_until, pass->frame);
    if (until <= voice->mixed_until || voice->is_over) {
        return;
    }
    if (voice->longer.frames && regions_find(pass->regions, &voice->longer)) {
        voice->clip = voice->longer;
        voice->longer.frames = 0;
        voice_find_steady_frames(voice);
    }
    if (from > voice->mixed_until) {
        advance(voice, pass, (double)(from - voice->mixed_until) * voice->shape.rate);
    }
    voice->mixed_until = until;
    const float *samples = regions_find(pass->regions, &voice->clip);
    if (until > from) {
        const Stretch stretch = {(int)(from - pass->frame), (int)(until - from), voice_shape_at(voice, from),
                                 voice_shape_at(voice, until)};
        if (samples) {
            mix_stretch(voice, pass, samples, &stretch);
        } else if (!voice->was_late) {
            voice->was_late = true;
            pass->shared->late++;
        }
        advance(voice, pass, (stretch.from.rate + stretch.to.rate) / 2 * stretch.count);
        if (stretch.from.rate != 1) {
            voice_find_steady_frames(voice);
        }
    }
    const bool is_played_out =
        !voice->loop_to && voice->position >= (double)larger(voice->clip.frames, voice->longer.frames);
    voice->is_over = is_played_out || has_ended(voice->cut, until) || has_ended(voice->release, until);
}
