#include "chain.h"

#include <stdlib.h>

#define SILENT 1e-10F

struct BwChain {
    BwChainSpec spec;
    BwStep *steps;
    BwSpan *state;
    void **reset_callbacks;
    char *saved;
    bool has_run;
    int64_t frames_left;
};

BwChain *bw_chain_new(const BwChainSpec *spec) {
    if (spec->step_count < 0 || !spec->output[0] || !spec->output[1] || spec->state_count < 0 ||
        spec->reset_callback_count < 0 || (spec->reset_callback_count && !spec->call) ||
        !is_within(spec->tail_frames, 0, FRAME_LIMIT)) {
        return NULL;
    }
    size_t bytes = 0;
    for (int i = 0; i < spec->state_count; i++) {
        bytes += spec->state[i].bytes;
    }
    BwChain *chain = calloc(1, sizeof *chain);
    if (!chain) {
        return NULL;
    }
    chain->spec = *spec;
    chain->steps = calloc((size_t)spec->step_count + 1, sizeof *chain->steps);
    chain->state = calloc((size_t)spec->state_count + 1, sizeof *chain->state);
    chain->reset_callbacks = calloc((size_t)spec->reset_callback_count + 1, sizeof *chain->reset_callbacks);
    chain->saved = malloc(bytes + 1);
    if (!chain->steps || !chain->state || !chain->reset_callbacks || !chain->saved) {
        bw_chain_free(chain);
        return NULL;
    }
    for (int i = 0; i < spec->step_count; i++) {
        chain->steps[i] = spec->steps[i];
    }
    char *saved = chain->saved;
    for (int i = 0; i < spec->state_count; i++) {
        chain->state[i] = spec->state[i];
        memcpy(saved, spec->state[i].address, spec->state[i].bytes);
        saved += spec->state[i].bytes;
    }
    for (int i = 0; i < spec->reset_callback_count; i++) {
        chain->reset_callbacks[i] = spec->reset_callbacks[i];
    }
    return chain;
}

void bw_chain_free(BwChain *chain) {
    if (chain) {
        free(chain->steps);
        free(chain->state);
        free(chain->reset_callbacks);
        free(chain->saved);
    }
    free(chain);
}

static void lock_acquire(Lock *lock) {
    static _Thread_local bool is_known;
    if (lock->is_held || !lock->calls.acquire) {
        return;
    }
    if (!is_known) {
        lock->calls.acquire();
        lock->calls.release_but_stay_known();
        is_known = true;
    }
    lock->token = lock->calls.acquire();
    lock->is_held = true;
}

void lock_release(Lock *lock) {
    if (lock->is_held) {
        lock->calls.release(lock->token);
        lock->is_held = false;
    }
}

bool chain_is_ringing(const BwChain *chain) { return chain->frames_left > 0; }

void chain_clear(BwChain *chain, Lock *lock) {
    if (!chain->has_run) {
        return;
    }
    lock_acquire(lock);
    const char *saved = chain->saved;
    for (int i = 0; i < chain->spec.state_count; i++) {
        memcpy(chain->state[i].address, saved, chain->state[i].bytes);
        saved += chain->state[i].bytes;
    }
    for (int i = 0; i < chain->spec.reset_callback_count; i++) {
        chain->spec.call(chain->reset_callbacks[i]);
    }
    chain->has_run = false;
    chain->frames_left = 0;
}

void chain_keep(Checkpoint *checkpoint, BwChain *chain) {
    keep(checkpoint, chain, sizeof *chain);
    for (int i = 0; i < chain->spec.state_count; i++) {
        keep(checkpoint, chain->state[i].address, chain->state[i].bytes);
    }
    for (int i = 0; i < chain->spec.delay_line_count; i++) {
        keep(checkpoint, chain->spec.delay_lines[i].address, chain->spec.delay_lines[i].bytes);
    }
}

bool chain_run(BwChain *chain, Lock *lock, Stereo *output, bool is_fed) {
    if (!lock->calls.is_only_for_resets) {
        lock_acquire(lock);
    }
    for (const BwStep *step = chain->steps; step < chain->steps + chain->spec.step_count; step++) {
        step->compute(step->object);
    }
    chain->has_run = true;
    for (int side = 0; side < 2; side++) {
        memcpy(output->sides[side], chain->spec.output[side], sizeof output->sides[side]);
    }
    const float peak = stereo_peak(output);
    if (!is_sane(peak)) {
        silence(output);
        chain_clear(chain, lock);
        return false;
    }
    chain->frames_left =
        is_fed || peak > SILENT ? chain->spec.tail_frames + 1 : chain->frames_left - BW_BLOCK;
    if (!chain_is_ringing(chain)) {
        chain_clear(chain, lock);
    }
    return true;
}
