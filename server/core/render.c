/* One block: the ops that are due in it, the voices, the plan, and the limiters. */
#include "state.h"

static Pass begin_pass(BwCore *core, int64_t frame) {
    routing_begin_pass(&core->routing, frame);
    Head *head = LOAD_ACQUIRE(&core->head);
    const int control = core->routing.plan->headphones;
    const Signal on = head && control != BW_NONE ? controls_read(&core->controls, control) : (Signal){0};
    return (Pass){frame,
                  core->settings.sample_rate,
                  core->routing.plan,
                  &core->controls,
                  &core->regions,
                  core->settings.shared,
                  &core->resampler,
                  head,
                  clamped(signal_at(on, BW_BLOCK - 1), 0, 1)};
}

static void end_pass(BwCore *core, const Pass *pass) {
    voices_mix(&core->voices, pass);
    routing_end_pass(&core->routing, &core->outputs);
}

/* Silences a pair that is not finite. Returns its peak. */
static float make_sane(BwCore *core, Stereo *audio) {
    const float peak = stereo_peak(audio);
    if (is_sane(peak)) {
        return peak;
    }
    silence(audio);
    core->settings.shared->refused++;
    return 0;
}

/* Adds what the pass made to one block of `fading`, and fades that block along a line between two frames. */
static void keep_fading(BwCore *core, int block, int64_t from, int64_t end) {
    float gains[BW_BLOCK];
    for (int i = 0; i < BW_BLOCK; i++) {
        const int64_t left = end - (core->frame + (int64_t)block * BW_BLOCK + i);
        gains[i] = left > 0 ? clamped((float)left / (float)larger(end - from, 1), 0, 1) : 0;
    }
    for (int pair = 0; pair < core->outputs.count; pair++) {
        Stereo *fading = &core->fading[pair][block];
        for (int side = 0; side < 2; side++) {
            if (core->outputs.is_filled[pair]) {
                add_scaled(fading->sides[side], core->outputs.pairs[pair].sides[side], 1);
            }
            scale(fading->sides[side], gains);
        }
        make_sane(core, fading);
    }
}

/* Renders what is sounding to the end of its fade, ahead of time, so that all can start afresh in this block.
 * A clear with no fade is silent on its frame, and fades in the part of the block before it. */
static void clear(BwCore *core, Pass *pass, const Due *due) {
    const int64_t from = due->when.frames ? larger(due->when.frame, core->frame) : core->frame;
    const int64_t end = due->when.frames ? from + due->when.frames : due->when.frame;
    for (int block = 0; block < FADING_BLOCKS; block++) {
        if (pass->frame < end) {
            end_pass(core, pass);
            *pass = begin_pass(core, pass->frame + BW_BLOCK);
        } else {
            memset(core->outputs.is_filled, 0, sizeof core->outputs.is_filled);
        }
        keep_fading(core, block, from, end);
    }
    core->fading_blocks = FADING_BLOCKS;
    for (int pair = 0; pair < core->outputs.count; pair++) {
        limiter_restart(&core->limiters[pair], core->fading[pair], FADING_BLOCKS);
    }
    voices_end_all(&core->voices, pass);
    routing_clear(&core->routing);
    core->first_valid_id = due->id;
    core->settings.shared->limited *= due->when.frames > 0;
    core->routing.cleared_until = end;
    *pass = begin_pass(core, core->frame);
}

static void apply_to_voice(BwCore *core, const Pass *pass, const Due *due) {
    Voice *voice = voices_find(&core->voices, due->id);
    if (!voice) {
        return;
    }
    if (due->kind != BW_START) {
        /* A change that comes late still takes its time, as a jump would click. */
        const BwFade fade = {larger(due->when.frame, pass->frame), due->when.frames};
        if (voice->has_begun && due->kind == BW_MOVE) {
            voice_mix(voice, pass, fade.frame);
        }
        voice_change(voice, due->kind, fade, &due->shape);
    } else if (!voice->has_begun && voice->id < core->first_valid_id) {
        voices_remove(&core->voices, voice);
    } else if (!voice->has_begun) {
        voices_begin(&core->voices, voice, pass);
    }
}

static bool finish_pair(BwCore *core, int pair, float *gain) {
    Stereo *audio = &core->outputs.pairs[pair];
    Limiter *limiter = &core->limiters[pair];
    if (!core->outputs.is_filled[pair]) {
        silence(audio);
    }
    if (core->fading_blocks) {
        Stereo *fading = core->fading[pair];
        for (int side = 0; side < 2; side++) {
            add_scaled(audio->sides[side], fading->sides[side], 1);
        }
        memmove(fading, fading + 1, (FADING_BLOCKS - 1) * sizeof *fading);
        silence(&fading[FADING_BLOCKS - 1]);
    }
    const float peak = make_sane(core, audio);
    const bool sounds = peak > 0 || limiter->last_peak > 0;
    if (sounds || limiter->is_active) {
        const Stereo *withheld = &core->outputs.withheld[pair];
        const bool is_turned_down = core->outputs.is_turned_down[pair] && is_sane(stereo_peak(withheld));
        const float level = core->routing.plan->true_peak_ceiling;
        const Ceiling ceiling = {level > 0 ? level : 1, level > 0};
        *gain = fminf(*gain, limiter_run(limiter, audio, peak, is_turned_down ? withheld : NULL, ceiling));
    }
    return sounds;
}

bool render_block(BwCore *core) {
    core->controls.past = core->frame; /* Blocks may have been skipped. */
    Pass pass = begin_pass(core, core->frame);
    for (Due due; schedule_take(&core->schedule, core->frame + BW_BLOCK, &due);) {
        if (due.kind == BW_CLEAR) {
            clear(core, &pass, &due);
        } else {
            apply_to_voice(core, &pass, &due);
        }
    }
    end_pass(core, &pass);
    bool sounds = false;
    float gain = 1;
    for (int pair = 0; pair < core->outputs.count; pair++) {
        sounds |= finish_pair(core, pair, &gain);
    }
    core->fading_blocks -= core->fading_blocks > 0;
    core->settings.shared->limited += gain < 1;
    core->settings.shared->limiter_gains[core->frame / BW_BLOCK % BW_LIMITER_RING] = gain;
    core->frame += BW_BLOCK;
    core->controls.past = core->frame;
    return sounds;
}
