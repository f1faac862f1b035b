/* A voice's way to its buses: its low-pass, its width, the listener's ears, its fades and its pan. */
#include "lanes.h"
#include "voice.h"

/* A direction that is shorter than this is none. */
#define NEAREST 1e-9F

static void start_moving(float *gains, bool *moves) {
    if (!*moves) {
        fill(gains, (Signal){.steady = gains[0]});
        *moves = true;
    }
}

/* Multiplies by the square of a quarter of a cosine or, going in, of a sine. */
static inline void apply_fade(float *gains, bool *moves, BwFade fade, int64_t block_frame, bool going_in) {
    const int64_t elapsed = block_frame - fade.frame;
    if (!fade.frames || (going_in ? elapsed >= fade.frames : elapsed <= -BW_BLOCK)) {
        return;
    }
    start_moving(gains, moves);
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

static void filter(Voice *voice, const Pass *pass, const Stretch *stretch, int channels, Stereo *audio) {
    float (*states)[2] = voice->filter.states;
    const bool is_mixed_down = channels < voice->clip.channels;
    for (int i = 0; is_mixed_down && i < 2; i++) {
        states[0][i] = (states[0][i] + states[1][i] * right_polarity(&voice->clip)) / 2;
    }
    for (int channel = 0; channel < channels; channel++) {
        low_pass_run(&voice->filter, channel, stretch->from.cutoff_hz, stretch->to.cutoff_hz,
                     pass->sample_rate, audio->sides[channel] + stretch->first, stretch->count);
    }
    for (int i = 0; is_mixed_down && i < 2; i++) {
        states[1][i] = states[0][i] * right_polarity(&voice->clip);
    }
}

static void narrow(Stereo *audio, const Stretch *stretch, float polarity) {
    float widths[BW_BLOCK];
    fill_line(widths, stretch->first, stretch->count, stretch->from.width, stretch->to.width);
    for (int i = 0; i < BW_BLOCK; i++) {
        const float point = (audio->sides[0][i] + audio->sides[1][i] * polarity) / 2;
        audio->sides[0][i] += (point - audio->sides[0][i]) * (1 - widths[i]);
        audio->sides[1][i] += (point - audio->sides[1][i]) * (1 - widths[i]);
    }
}

/* Gives a placed voice its ears under headphones, steers them, and takes them away once they change nothing.
 */
static void follow_place(Voice *voice, const Pass *pass, const BwShape *shape) {
    const float *to = shape->direction;
    const float length = sqrtf(to[0] * to[0] + to[1] * to[1] + to[2] * to[2]);
    const float scale = length > NEAREST ? pass->headphones * (1 - shape->width) / length : 0;
    const float place[3] = {to[0] * scale, to[1] * scale, to[2] * scale};
    if (!voice->ears && scale > 0) {
        voice->ears = ears_take(pass->head, voice->was_mixed ? (float[3]){0} : place);
    }
    if (voice->ears && !ears_head_for(pass->head, voice->ears, place)) {
        voice_drop_ears(voice, pass->head);
    }
}

static void move_ears(Voice *voice, const Pass *pass, const BwShape *shape) {
    if (!voice->ears || ears_want_a_place(voice->ears)) {
        follow_place(voice, pass, shape);
    }
    if (voice->ears) {
        ears_begin_block(pass->head, voice->ears);
    }
    voice->ears_frame = pass->frame;
}

static bool has_ended(BwFade fade, int64_t frame) { return fade.frames && frame >= fade.frame + fade.frames; }

static bool has_input(const Voice *voice, int64_t frame) {
    return !(ends_at_a_join(voice) && has_ended(voice->release, frame)) &&
           (voice->loop_to || voice->position < (double)larger(voice->clip.frames, voice->longer.frames));
}

static int64_t tail_frames(const Voice *voice, const Pass *pass) {
    return low_pass_tail_frames(voice->shape.cutoff_hz, pass->sample_rate) +
           (voice->ears ? head_tail_frames(pass->head) : voice->is_placed); /* For the next one to find it. */
}

/* False if the envelope is the same all through the block. It is then only in its first value. */
static bool find_envelope(const Voice *voice, const Pass *pass, float envelope[BW_BLOCK]) {
    envelope[0] = voice->level;
    bool moves = false;
    for (int i = 0; i < BW_FADERS && voice->route.faders[i] != BW_NONE; i++) {
        const Signal fader = controls_read(pass->controls, voice->route.faders[i]);
        if (!moves && !fader.moving) {
            envelope[0] *= fader.steady;
            continue;
        }
        float values[BW_BLOCK];
        fill(values, fader);
        start_moving(envelope, &moves);
        scale(envelope, values);
    }
    apply_fade(envelope, &moves, voice->fade_in, pass->frame, true);
    if (!ends_at_a_join(voice)) {
        apply_fade(envelope, &moves, voice->release, pass->frame, false);
    }
    apply_fade(envelope, &moves, voice->cut, pass->frame, false);
    return moves;
}

/* The gain of each side, at that frame of the block. */
static void find_gains_at(const Voice *voice, const BwShape *shape, int frame, float gains[2]) {
    const float focus = voice->ears ? ears_focus(voice->ears, frame) : 0;
    voice_find_gains(voice, shape, shape->pan * (1 - focus), gains);
}

/* A value that moves evenly along a stretch. */
typedef struct {
    float from;
    float slope;
} Line;

/* `envelope` is NULL if it stands at `level`. */
INLINE void add_sides(const float *const sides[2], const float *envelope, float level, const Line gains[2],
                      Line send, int first, Stereo *bus, Stereo *send_bus) {
    Lanes frames = LANE_NUMBERS - (float)first;
    for (int at = 0; at < BW_BLOCK; at += LANES, frames += LANES) {
        Lanes levels = level - (Lanes){0};
        if (envelope) {
            levels = LANES_AT(envelope + at);
        }
        for (int side = 0; side < 2; side++) {
            const Lanes heard =
                LANES_AT(sides[side] + at) * (levels * (gains[side].from + gains[side].slope * frames));
            if (bus) {
                LANES_AT(bus->sides[side] + at) += heard;
            }
            if (send_bus) {
                LANES_AT(send_bus->sides[side] + at) += heard * (send.from + send.slope * frames);
            }
        }
    }
}

static void find_gain_lines(Voice *voice, const Pass *pass, const Stretch *stretch, Line lines[2]) {
    const int64_t frame = pass->frame + stretch->first;
    if (!voice->ears && frame >= voice->move.frame + voice->move.frames) {
        lines[0] = (Line){voice->gains[0], 0};
        lines[1] = (Line){voice->gains[1], 0};
        return;
    }
    if (voice->reached_frame != frame) {
        find_gains_at(voice, &stretch->from, stretch->first, voice->reached_gains);
    }
    const float from[2] = {voice->reached_gains[0], voice->reached_gains[1]};
    find_gains_at(voice, &stretch->to, stretch->first + stretch->count, voice->reached_gains);
    for (int side = 0; side < 2; side++) {
        lines[side] = (Line){from[side], (voice->reached_gains[side] - from[side]) / (float)stretch->count};
    }
    voice->reached_shape = stretch->to;
    voice->reached_frame = frame + stretch->count;
}

static void add_to_buses(const Voice *voice, const Pass *pass, const Stretch *stretch, const Line gains[2],
                         Stereo *audio, int channels) {
    const int first = stretch->first;
    const int end = first + stretch->count;
    for (int side = 0; stretch->count < BW_BLOCK && side < channels; side++) {
        memset(audio->sides[side], 0, first * sizeof(float));
        memset(audio->sides[side] + end, 0, (BW_BLOCK - end) * sizeof(float));
    }
    const float *const sides[2] = {audio->sides[0], audio->sides[channels - 1]};
    float envelope[BW_BLOCK];
    const bool moves = find_envelope(voice, pass, envelope);
    const Line send = {stretch->from.send, (stretch->to.send - stretch->from.send) / (float)stretch->count};
    add_sides(sides, moves ? envelope : NULL, envelope[0], gains, send, first,
              plan_bus(pass->plan, voice->route.bus), plan_bus(pass->plan, voice->route.send_bus));
}

/* `samples` is NULL once it only rings. */
static void mix_stretch(Voice *voice, const Pass *pass, const float *samples, const Stretch *stretch) {
    /* The slow sums of single numbers come first, so that the processor can overlap them with the reading. */
    if ((pass->headphones > 0 || voice->ears) && voice->ears_frame != pass->frame) {
        move_ears(voice, pass, &stretch->from);
    }
    Line gains[2];
    find_gain_lines(voice, pass, stretch, gains);
    const bool is_a_point = stretch->from.width == 0 && stretch->to.width == 0;
    int channels = is_a_point ? 1 : voice->clip.channels;
    _Alignas(sizeof(Lanes)) Stereo audio;
    if (stretch->count < BW_BLOCK || !samples) {
        silence(&audio);
    }
    if (samples) {
        voice_read(voice, pass, samples, stretch, channels, &audio);
    }
    const int64_t join = larger(voice->release.frame + 1 - pass->frame, 0);
    for (int side = 0; ends_at_a_join(voice) && join < BW_BLOCK && side < channels; side++) {
        memset(audio.sides[side] + join, 0, (BW_BLOCK - join) * sizeof(float));
    }
    if (stretch->from.cutoff_hz < OPEN_HZ || stretch->to.cutoff_hz < OPEN_HZ) {
        filter(voice, pass, stretch, channels, &audio);
    }
    if (channels == 2 && (stretch->from.width < 1 || stretch->to.width < 1)) {
        narrow(&audio, stretch, right_polarity(&voice->clip));
    }
    if (voice->ears) {
        ears_run(pass->head, voice->ears, &audio, channels, stretch->first, stretch->count);
        channels = 2;
    }
    add_to_buses(voice, pass, stretch, gains, &audio, channels);
}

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
        voice_advance(voice, pass, (double)(from - voice->mixed_until) * voice->shape.rate);
    }
    voice->mixed_until = until;
    if (until > from) {
        const bool rings = !has_input(voice, from); /* Its clip's memory may have been freed by now. */
        const float *samples = rings ? NULL : regions_find(pass->regions, &voice->clip);
        Stretch stretch;
        stretch.first = (int)(from - pass->frame);
        stretch.count = (int)(until - from);
        if (voice->reached_frame == from) {
            stretch.from = voice->reached_shape;
        } else {
            voice_find_shape(voice, from, &stretch.from);
        }
        voice_find_shape(voice, until, &stretch.to);
        voice->rung_frames = rings ? voice->rung_frames + stretch.count : 0;
        if (samples || rings) {
            mix_stretch(voice, pass, samples, &stretch);
        } else if (!voice->was_late) {
            voice->was_late = true;
            pass->shared->late++;
        }
        voice_advance(voice, pass, (stretch.from.rate + stretch.to.rate) / 2 * stretch.count);
        voice->was_mixed = true;
    }
    voice->is_over = (!has_input(voice, until) && voice->rung_frames >= tail_frames(voice, pass)) ||
                     has_ended(voice->cut, until) ||
                     (!ends_at_a_join(voice) && has_ended(voice->release, until));
}
