/* A core's life, what the builder hands it, and the cutting of its blocks into buffers of any size. */
#include "lost_pages.h"
#include "platform.h"
#include "state.h"

#include <stdlib.h>

enum { LOWEST_RATE = 8000, HIGHEST_RATE = 768000 };

BwCore *bw_core_new(const BwSettings *settings) {
    if (!is_within(settings->sample_rate, LOWEST_RATE, HIGHEST_RATE) ||
        !is_within(settings->channels, 2, BW_CHANNELS) ||
        !is_within(settings->limited_channels, 2, settings->channels) || settings->channels % 2 ||
        settings->limited_channels % 2 || !settings->shared) {
        return NULL;
    }
    BwCore *core = calloc(1, sizeof *core);
    if (!core) {
        return NULL;
    }
    core->empty_plan = bw_plan_new(&(BwPlanSpec){.headphones = BW_NONE});
    if (!core->empty_plan || !resampler_init(&core->resampler, settings->sample_rate)) {
        bw_core_free(core);
        return NULL;
    }
    core->settings = *settings;
    core->controls.sample_rate = settings->sample_rate;
    core->given_frames = BW_BLOCK;
    core->outputs.count = settings->channels / 2;
    core->routing =
        (Routing){.controls = &core->controls, .shared = settings->shared, .lock.calls = settings->lock};
    routing_adopt(&core->routing, core->empty_plan, 0);
    for (int pair = 0; pair < core->outputs.count; pair++) {
        limiter_init(&core->limiters[pair], settings->sample_rate, 2 * pair >= settings->limited_channels);
    }
    guard_regions(&core->regions);
    return core;
}

void bw_core_free(BwCore *core) {
    if (core) {
        unguard_regions(&core->regions);
        bw_plan_free(core->empty_plan);
        resampler_free(&core->resampler);
        head_free(core->head);
    }
    free(core);
}

int bw_set_head(BwCore *core, const BwHeadSpec *spec) {
    if (!core->head) {
        STORE_RELEASE(&core->head, head_new(spec, core->settings.sample_rate));
    }
    return core->head != NULL;
}

/* A render that has begun by now may still read what was replaced. No later one will. */
static int64_t last_render_begun(const BwCore *core) {
    return __atomic_load_n(&core->renders_begun, __ATOMIC_SEQ_CST);
}

int64_t bw_offer_plan(BwCore *core, BwPlan *plan) {
    __atomic_store_n(&core->offered_plan, plan ? plan : core->empty_plan, __ATOMIC_SEQ_CST);
    return last_render_begun(core);
}

int64_t bw_set_region(BwCore *core, int number, const BwRegion *region) {
    if (is_within(number, 0, BW_REGIONS - 1)) {
        __atomic_store_n(&core->regions.all[number], region, __ATOMIC_SEQ_CST);
    }
    return last_render_begun(core);
}

int64_t bw_renders_ended(const BwCore *core) { return LOAD_ACQUIRE(&core->renders_ended); }

void bw_touch_ahead(BwCore *core) { regions_touch_ahead(&core->regions); }

int64_t next_output_frame(const BwCore *core) {
    return core->frame - core->limiters[0].delay_frames - (BW_BLOCK - core->given_frames);
}

void bw_skip(BwCore *core, int64_t blocks) {
    core->frame += BW_BLOCK * smaller(larger(blocks, 0), (FRAME_LIMIT - core->frame) / BW_BLOCK);
}

static void interleave(const BwCore *core, float *into, int count) {
    const ptrdiff_t channels = core->settings.channels;
    for (ptrdiff_t pair = 0; pair < core->outputs.count; pair++) {
        const float *left = core->outputs.pairs[pair].sides[0] + core->given_frames;
        const float *right = core->outputs.pairs[pair].sides[1] + core->given_frames;
        for (ptrdiff_t i = 0; i < count; i++) {
            into[i * channels + 2 * pair] = left[i];
            into[i * channels + 2 * pair + 1] = right[i];
        }
    }
}

int bw_render(BwCore *core, float *interleaved, int64_t frames) {
    const int64_t render = __atomic_add_fetch(&core->renders_begun, 1, __ATOMIC_SEQ_CST);
    const uint64_t float_mode = flush_denormals();
    BwPlan *offered = __atomic_exchange_n(&core->offered_plan, NULL, __ATOMIC_SEQ_CST);
    if (offered) {
        routing_adopt(&core->routing, offered, core->frame);
    }
    take_ops(core);
    bool sounded = false;
    for (int64_t done = 0; done < frames;) {
        if (core->given_frames == BW_BLOCK) {
            core->has_sounded = render_block(core);
            core->given_frames = 0;
        }
        const int count = (int)smaller(BW_BLOCK - core->given_frames, frames - done);
        interleave(core, interleaved + done * core->settings.channels, count);
        sounded |= core->has_sounded;
        core->given_frames += count;
        done += count;
    }
    core->settings.shared->voices = core->voices.sounding_count;
    lock_release(&core->routing.lock);
    restore_float_mode(float_mode);
    STORE_RELEASE(&core->renders_ended, render);
    return sounded;
}
