/* Renders ahead and takes it back, so that a test can hear a block in which commands may still fall. */
#include "convolver.h"
#include "state.h"

/* Every field of the core is kept, but for the parts of its pools that are not in use, and for the controls'
 * `values`, which last only for one pass. */
static void keep_core(Checkpoint *checkpoint, BwCore *core) {
    Controls *controls = &core->controls;
    keep_between(checkpoint, core, controls->values);
    keep_between(checkpoint, controls->pool, controls->pool + controls->used + 1);
    keep_between(checkpoint, controls->pool + RAMP_POOL, core->voices.slots + core->voices.used + 1);
    keep_between(checkpoint, core->voices.slots + BW_VOICES + 1,
                 core->schedule.waiting + core->schedule.count);
    keep_between(checkpoint, core->schedule.waiting + SCHEDULE_ROOM, core + 1);
    keep_between(checkpoint, core->settings.shared, core->settings.shared->ops);
    if (core->head) {
        head_keep(checkpoint, core->head);
    }
}

static void keep_plan(Checkpoint *checkpoint, BwPlan *plan) {
    keep(checkpoint, plan, sizeof *plan);
    keep_between(checkpoint, plan->audio, plan->audio + plan->node_count);
    for (const BwNode *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        if (node->chain) {
            chain_keep(checkpoint, node->chain);
        } else if (node->convolver) {
            convolver_keep(checkpoint, node->convolver);
        }
    }
}

int bw_preview(BwCore *core, float *interleaved, int64_t frames) {
    Checkpoint checkpoint = {0};
    bw_render(core, NULL, 0); /* The ops and the plan that wait are taken for good. */
    keep_core(&checkpoint, core);
    keep_plan(&checkpoint, core->routing.plan);
    if (!checkpoint.has_failed) {
        bw_render(core, interleaved, frames);
    }
    restore(&checkpoint);
    return !checkpoint.has_failed;
}
