#include "routing.h"

#include "convolver.h"

#define QUIETEST_VOLUME 1e-6F

static int words_of(const BwPlan *plan) { return (plan->node_count + NODES_A_WORD - 1) / NODES_A_WORD; }

static bool is_ringing(const BwNode *node) {
    if (node->chain) {
        return node->gate == BW_NONE && chain_is_ringing(node->chain);
    }
    return node->convolver && convolver_is_ringing(node->convolver);
}

void routing_adopt(Routing *routing, BwPlan *plan, int64_t frame) {
    routing->plan = plan;
    routing->plan_frame = frame;
    routing->controls->changes++;
    for (int i = 0; i < plan->node_count; i++) {
        set_bit(plan->ringing, i, is_ringing(&plan->nodes[i]));
    }
}

void routing_clear(Routing *routing) {
    BwPlan *plan = routing->plan;
    for (const BwNode *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        if (node->chain) {
            chain_clear(node->chain, &routing->lock);
        } else if (node->convolver) {
            convolver_clear(node->convolver);
        }
    }
    memset(plan->ringing, 0, sizeof plan->ringing);
    routing->controls->pass++;          /* No control slews from where it stood before. */
    routing->plan_frame = -FRAME_LIMIT; /* What only the plan before had is gone too. */
    routing->controls->changes++;
}

void routing_begin_pass(Routing *routing, int64_t frame) {
    BwPlan *plan = routing->plan;
    for (int word = 0; word < words_of(plan); word++) {
        plan->filled[word] = plan->keyed[word] = 0;
    }
    routing->cleared_frames = (int)smaller(BW_BLOCK, larger(routing->cleared_until - frame, 0));
    Signal fade = {.steady = 1};
    if (frame - routing->plan_frame < BW_PLAN_FADE) {
        for (int i = 0; i < BW_BLOCK; i++) {
            const float side =
                sinf((float)(frame - routing->plan_frame + i) * (float)(PI / 2 / BW_PLAN_FADE));
            routing->fade[i] = side * side;
        }
        fade.moving = routing->fade;
    }
    controls_begin_pass(routing->controls, frame, plan, fade);
}

static void feed_chain(Routing *routing, const BwNode *node) {
    const BwPlan *plan = routing->plan;
    for (const BwFeed *feed = plan->feeds + node->first_feed, *end = feed + node->feed_count; feed < end;
         feed++) {
        if (feed->control != BW_NONE) {
            fill(feed->lane, controls_read(routing->controls, feed->control));
        } else if (has_bit(plan->filled, feed->node)) {
            fill(feed->lane, (Signal){.moving = plan->audio[feed->node].sides[feed->side]});
        } else {
            fill(feed->lane, (Signal){0});
        }
    }
}

/* False if it is asleep, and so silent. */
static bool process(Routing *routing, int number, Stereo *audio) {
    BwPlan *plan = routing->plan;
    const BwNode *node = &plan->nodes[number];
    const float peak = stereo_peak(audio);
    if (!is_sane(peak)) {
        silence(audio);
        routing->shared->refused++;
    }
    const bool is_fed = (peak > 0 && is_sane(peak)) || has_bit(plan->keyed, number);
    if (!is_fed && !has_bit(plan->ringing, number)) {
        return false;
    }
    if (node->chain) {
        feed_chain(routing, node);
        routing->shared->refused += !chain_run(node->chain, &routing->lock, audio, is_fed);
    } else {
        convolver_run(node->convolver, audio, is_fed);
    }
    set_bit(plan->ringing, number, is_ringing(node));
    return true;
}

static void follow_edge(Routing *routing, const BwEdge *edge, const Stereo *audio) {
    Controls *controls = routing->controls;
    const float *fade = edge->fade ? controls->plan_fade.moving : NULL;
    const Signal gain = controls_read(controls, edge->gain);
    if ((edge->fade < 0 && !fade) || (!gain.moving && gain.steady == 0)) {
        return;
    }
    if (edge->only_wakes) {
        set_bit(routing->plan->keyed, edge->target, true);
        return;
    }
    const Signal pan = edge->pan == BW_NONE ? (Signal){0} : controls_read(controls, edge->pan);
    Stereo *target = plan_audio(routing->plan, edge->target);
    for (int side = 0; side < 2; side++) {
        const float balance = pan_gain(signal_at(pan, 0), side, true);
        if (!gain.moving && !pan.moving && !fade) {
            add_scaled(target->sides[side], audio->sides[side], gain.steady * balance);
            continue;
        }
        float gains[BW_BLOCK];
        fill(gains, gain);
        const float slope = (pan_gain(signal_at(pan, BW_BLOCK - 1), side, true) - balance) / (BW_BLOCK - 1);
        for (int i = 0; i < BW_BLOCK; i++) {
            gains[i] *= balance + slope * (float)i;
        }
        for (int i = 0; fade && i < BW_BLOCK; i++) {
            gains[i] *= edge->fade > 0 ? fade[i] : 1 - fade[i];
        }
        add_shaped(target->sides[side], audio->sides[side], gains);
    }
}

static float *side_of(Stereo *pairs, bool *is_filled, int channel) {
    if (!is_filled[channel / 2]) {
        is_filled[channel / 2] = true;
        silence(&pairs[channel / 2]);
    }
    return pairs[channel / 2].sides[channel % 2];
}

static void give_out(Outputs *outputs, int channel, const float *samples, Signal volume) {
    add_scaled(side_of(outputs->pairs, outputs->is_filled, channel), samples, 1);
    if (volume.moving || volume.steady < 1) {
        float gains[BW_BLOCK];
        fill(gains, volume);
        for (int i = 0; i < BW_BLOCK; i++) {
            gains[i] = 1 / clamped(gains[i], QUIETEST_VOLUME, 1) - 1;
        }
        add_shaped(side_of(outputs->withheld, outputs->is_turned_down, channel), samples, gains);
    }
}

static void run_node(Routing *routing, int number, Outputs *outputs) {
    BwPlan *plan = routing->plan;
    const BwNode *node = &plan->nodes[number];
    Stereo *audio = plan_audio(plan, number);
    if ((node->chain || node->convolver) && !process(routing, number, audio)) {
        return;
    }
    for (int i = 0; i < routing->cleared_frames && node->gate != BW_NONE; i++) {
        audio->sides[0][i] = audio->sides[1][i] = 0;
    }
    if (node->meter != BW_NONE) {
        float *meter = &routing->shared->meters[node->meter];
        const float peak = stereo_peak(audio);
        *meter = peak > *meter && is_sane(peak) ? peak : *meter;
    }
    for (int side = 0; side < 2; side++) {
        if (node->channels[side] != BW_NONE && node->channels[side] / 2 < outputs->count) {
            give_out(outputs, node->channels[side], audio->sides[side],
                     controls_read(routing->controls, node->volume));
        }
    }
    for (int i = 0; i < node->edge_count; i++) {
        follow_edge(routing, &plan->edges[node->first_edge + i], audio);
    }
}

void routing_end_pass(Routing *routing, Outputs *outputs) {
    BwPlan *plan = routing->plan;
    memset(outputs->is_filled, 0, outputs->count * sizeof(bool));
    memset(outputs->is_turned_down, 0, outputs->count * sizeof(bool));
    for (int i = 0; i < plan->gated_count; i++) {
        const BwNode *node = &plan->nodes[plan->gated[i]];
        const Signal gate = controls_read(routing->controls, node->gate);
        const bool is_gone = node->retired && !routing->controls->plan_fade.moving;
        const int first = routing->cleared_frames;
        const float peak = gate.moving ? peak_of(gate.moving + first, BW_BLOCK - first) : gate.steady;
        set_bit(plan->keyed, plan->gated[i], !is_gone && peak > 0);
    }
    for (int word = 0; word < words_of(plan); word++) {
        uint64_t done = 0;
        uint64_t awake = 0;
        while ((awake = (plan->filled[word] | plan->keyed[word] | plan->ringing[word]) & ~done)) {
            const int bit = __builtin_ctzll(awake);
            done |= UINT64_C(1) << bit;
            run_node(routing, word * NODES_A_WORD + bit, outputs);
        }
    }
}
