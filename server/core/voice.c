/* A voice's life: how it starts, and what ops change in it. */
#include "voice.h"

#include "lanes.h"

#define FARTHEST 1e15F
/* A position this near to a whole frame was meant to be on it, where no sample is changed. */
#define ROUNDING_FRAMES 1e-5

bool is_well_formed_shape(const BwShape *shape) {
    return shape->rate > 0 && shape->rate <= FASTEST_RATE && fabsf(shape->gain) <= LOUDEST &&
           fabsf(shape->pan) <= LOUDEST && shape->cutoff_hz >= 1 && shape->cutoff_hz <= LOUDEST &&
           fabsf(shape->send) <= LOUDEST && shape->width >= 0 && shape->width <= 1 &&
           peak_of(shape->direction, 3) <= FARTHEST;
}

bool is_well_formed_fade(const BwFade *fade) {
    return is_within(fade->frame, -FRAME_LIMIT, FRAME_LIMIT) && is_within(fade->frames, 0, FRAME_LIMIT);
}

static bool is_well_formed_start(const BwStart *start) {
    for (int i = 0; i < BW_FADERS; i++) {
        if (!is_index_or_none(start->faders[i], BW_CONTROLS)) {
            return false;
        }
    }
    const bool loops_inside = is_within(start->loop_to, 0, start->clip.frames) &&
                              is_within(start->loop_from, 0, larger(1, start->loop_to) - 1);
    return is_well_formed_clip(&start->clip) && is_well_formed_shape(&start->shape) &&
           is_well_formed_fade(&start->release) && loops_inside && start->position >= 0 &&
           start->position <= (double)FRAME_LIMIT && is_index_or_none(start->bus, BW_BUSES) &&
           is_index_or_none(start->send_bus, BW_BUSES) && is_within(start->layer, 0, 1);
}

/* A stereo voice that is narrowed to a point is panned with equal power, at the level that it has in the
 * centre. */
void voice_find_gains(const Voice *voice, const BwShape *shape, float pan, float gains[2]) {
    const bool stereo = voice->clip.channels == 2;
    for (int side = 0; side < 2; side++) {
        float gain = pan_gain(pan, side, stereo);
        if (stereo && shape->width < 1) {
            gain += (pan_gain(pan, side, false) * SQRT_2 - gain) * (1 - shape->width);
        }
        gains[side] = shape->gain * gain;
    }
}

static void set_shape(Voice *voice, const BwShape *shape) {
    const float send = shape->send < 0 ? voice->shape.send : shape->send;
    voice->reached_frame = INT64_MIN;
    voice->shape = *shape;
    voice->send = voice->shape.send = send;
    voice->is_placed = shape->width < 1 && peak_of(shape->direction, 3) > 0;
    voice_find_gains(voice, shape, shape->pan, voice->gains);
    voice->route.send_bus = send != 0 || voice->shape_before.send != 0 ? voice->send_bus : BW_NONE;
}

static int64_t end_of(BwFade fade) { return fade.frame + fade.frames; }

void voice_find_steady_frames(Voice *voice) {
    voice->steady_from = larger(end_of(voice->fade_in), end_of(voice->move));
    voice->steady_until = voice->release.frames ? voice->release.frame : FRAME_LIMIT;
    if (voice->cut.frames || voice->shape.cutoff_hz < OPEN_HZ || voice->longer.frames ||
        voice->left_rate_1 != FRAME_LIMIT || voice->position != floor(voice->position) ||
        voice->clip.channels != 1 || voice->loop_to || voice->clip.region ||
        voice->route.bus == voice->route.send_bus) {
        voice->steady_until = -FRAME_LIMIT;
    }
}

bool voice_init(Voice *voice, const BwOp *op) {
    const BwStart *start = &op->as.start;
    if (!is_well_formed_start(start)) {
        return false;
    }
    const double whole = round(start->position);
    *voice = (Voice){
        .clip = start->clip,
        .position = fabs(start->position - whole) < ROUNDING_FRAMES ? whole : start->position,
        .mixed_until = op->frame,
        .route = {.bus = start->bus, .send_bus = BW_NONE},
        .send_bus = start->send_bus,
        .id = op->id,
        .start = op->frame,
        .left_rate_1 = start->shape.rate == 1 ? FRAME_LIMIT : -FRAME_LIMIT,
        .ears_frame = -1,
        .loop_from = start->loop_from,
        .loop_to = start->loop_to,
        .move = {op->frame, 0},
        .fade_in = {op->frame, op->frames},
        .release = start->release,
        .level = 1,
    };
    memcpy(voice->route.faders, start->faders, sizeof voice->route.faders);
    set_shape(voice, &start->shape);
    voice_find_steady_frames(voice);
    return true;
}

void voice_drop_ears(Voice *voice, Head *head) {
    if (voice->ears) {
        ears_give_back(head, voice->ears);
        voice->ears = NULL;
    }
}

void voice_release(Voice *voice, const BwRelease *release) {
    const BwClip *clip = &release->clip;
    if (clip->frames > voice->clip.frames && clip->channels == voice->clip.channels) {
        voice->longer = *clip;
    }
    voice->release = release->release;
    voice_find_steady_frames(voice);
}

_Static_assert(sizeof(BwShape) - offsetof(BwShape, gain) == sizeof(Lanes), "a shape's floats are one vector");

static float *floats_of(const BwShape *shape) { return (float *)((char *)shape + offsetof(BwShape, gain)); }

void voice_find_shape(const Voice *voice, int64_t frame, BwShape *shape) {
    const BwShape *from = &voice->shape_before;
    const BwShape *to = &voice->shape;
    if (frame >= end_of(voice->move)) {
        *shape = *to;
        return;
    }
    const double share =
        frame > voice->move.frame ? (double)(frame - voice->move.frame) / (double)voice->move.frames : 0;
    Lanes floats = LANES_AT(floats_of(from));
    floats += (LANES_AT(floats_of(to)) - floats) * (float)share;
    shape->rate = from->rate + (to->rate - from->rate) * share;
    LANES_AT(floats_of(shape)) = floats;
    if (to->cutoff_hz != from->cutoff_hz) {
        shape->cutoff_hz = from->cutoff_hz * powf(to->cutoff_hz / from->cutoff_hz, (float)share);
    }
}

/* The rate is left as it is: a step in that makes no click, and the conductor keeps track of the position. */
void voice_go_on_from(Voice *voice, Voice *before, const Pass *pass) {
    voice_mix(before, pass, voice->start);
    if (before->ears) {
        voice->ears = ears_take_like(pass->head, before->ears);
        voice->ears_frame = before->ears_frame;
    }
    const BwShape *target = &before->shape;
    if (end_of(before->move) <= voice->start || target->gain <= 0) {
        return;
    }
    BwShape *from = &voice->shape_before;
    voice_find_shape(before, voice->start, from);
    from->rate = voice->shape.rate;
    from->gain = clamped(from->gain / target->gain * voice->shape.gain, 0, LOUDEST);
    from->pan += voice->shape.pan - target->pan;
    from->cutoff_hz = target->cutoff_hz == voice->shape.cutoff_hz ? from->cutoff_hz : voice->shape.cutoff_hz;
    from->width = target->width == voice->shape.width ? from->width : voice->shape.width;
    from->send = voice->shape.send;
    voice->move = (BwFade){voice->start, end_of(before->move) - voice->start};
    voice_find_steady_frames(voice);
}

float fade_out_at(BwFade fade, int64_t frame) {
    if (!fade.frames || frame <= fade.frame) {
        return 1;
    }
    return frame >= end_of(fade)
               ? 0
               : (float)(0.5 + 0.5 * cos(PI * (double)(frame - fade.frame) / (double)fade.frames));
}

void voice_change(Voice *voice, BwOpKind kind, BwFade fade, const BwShape *shape) {
    if (kind == BW_MOVE) {
        BwShape present;
        voice_find_shape(voice, fade.frame, &present);
        voice->shape_before = present;
        voice->left_rate_1 = shape->rate == 1 ? voice->left_rate_1 : smaller(voice->left_rate_1, fade.frame);
        voice->move = fade;
        set_shape(voice, shape);
    } else if (kind == BW_CUT && (!voice->cut.frames || end_of(fade) < end_of(voice->cut))) {
        voice->level *= fade_out_at(voice->cut, fade.frame);
        voice->cut = (BwFade){fade.frame, larger(fade.frames, 1)};
    } else if (kind == BW_UNCUT) {
        voice->cut = (BwFade){0};
    }
    voice_find_steady_frames(voice);
}
