/* Checks and copies a plan. Builder only: whatever passes here can be run with no further check. */
#include "plan.h"

#include "platform.h"

#include <stdlib.h>

static bool is_run(int64_t first, int64_t count, int64_t total) {
    return first >= 0 && count >= 0 && first + count <= total;
}

static bool is_valid_edge(const BwEdge *edge, int source, int node_count) {
    return is_within(edge->target, source + 1, node_count - 1) && is_index_or_none(edge->gain, BW_CONTROLS) &&
           is_index_or_none(edge->pan, BW_CONTROLS) && is_within(edge->fade, -1, 1);
}

static bool is_valid_feed(const BwFeed *feed, int node) {
    return feed->lane && is_index_or_none(feed->control, BW_CONTROLS) &&
           (feed->control != BW_NONE || (is_within(feed->node, 0, node) && is_within(feed->side, 0, 1)));
}

static bool is_valid_node(const BwPlanSpec *spec, int number) {
    const BwNode *node = &spec->nodes[number];
    bool valid = is_index_or_none(node->bus, BW_BUSES) && is_index_or_none(node->gate, BW_CONTROLS) &&
                 is_index_or_none(node->meter, BW_METERS) && is_index_or_none(node->volume, BW_CONTROLS) &&
                 is_index_or_none(node->channels[0], BW_CHANNELS) &&
                 is_index_or_none(node->channels[1], BW_CHANNELS) && !(node->chain && node->convolver) &&
                 is_run(node->first_edge, node->edge_count, spec->edge_count) &&
                 is_run(node->first_feed, node->feed_count, spec->feed_count);
    for (int i = 0; valid && i < node->edge_count; i++) {
        valid = is_valid_edge(&spec->edges[node->first_edge + i], number, spec->node_count);
    }
    for (int i = 0; valid && i < node->feed_count; i++) {
        valid = is_valid_feed(&spec->feeds[node->first_feed + i], number);
    }
    return valid;
}

static bool is_valid_formula(const BwFormula *formula, int term_count) {
    return is_within(formula->control, 0, BW_CONTROLS - 1) &&
           is_run(formula->first_term, formula->term_count, term_count) &&
           (formula->first_old_term == BW_NONE ||
            is_run(formula->first_old_term, formula->old_term_count, term_count));
}

static bool is_valid_term(const BwTerm *term) {
    return is_within(term->kind, BW_TIMES, BW_BLEND_OCTAVES) &&
           is_within(term->control, 0, BW_CONTROLS - 1) && isfinite(term->scale) && isfinite(term->offset) &&
           isfinite(term->target);
}

static bool is_valid(const BwPlanSpec *spec) {
    bool valid = is_within(spec->node_count, 0, BW_NODES) && is_within(spec->formula_count, 0, BW_CONTROLS) &&
                 spec->edge_count >= 0 && spec->feed_count >= 0 && spec->term_count >= 0 &&
                 is_index_or_none(spec->headphones, BW_CONTROLS) && spec->true_peak_ceiling >= 0 &&
                 spec->true_peak_ceiling <= 1;
    for (int i = 0; valid && i < spec->node_count; i++) {
        valid = is_valid_node(spec, i);
    }
    for (int i = 0; valid && i < spec->formula_count; i++) {
        valid = is_valid_formula(&spec->formulas[i], spec->term_count);
    }
    for (int i = 0; valid && i < spec->term_count; i++) {
        valid = is_valid_term(&spec->terms[i]);
    }
    return valid;
}

static void *copy_of(const void *items, size_t count, size_t size) {
    void *copy = calloc(count + 1, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

BwPlan *bw_plan_new(const BwPlanSpec *spec) {
    BwPlan *plan = is_valid(spec) ? calloc(1, sizeof *plan) : NULL;
    if (!plan) {
        return NULL;
    }
    plan->nodes = copy_of(spec->nodes, spec->node_count, sizeof(BwNode));
    plan->edges = copy_of(spec->edges, spec->edge_count, sizeof(BwEdge));
    plan->feeds = copy_of(spec->feeds, spec->feed_count, sizeof(BwFeed));
    plan->formulas = copy_of(spec->formulas, spec->formula_count, sizeof(BwFormula));
    plan->terms = copy_of(spec->terms, spec->term_count, sizeof(BwTerm));
    plan->gated = calloc((size_t)spec->node_count + 1, sizeof(int32_t));
    plan->audio = resident_alloc(((size_t)spec->node_count + 1) * sizeof(Stereo));
    if (!plan->nodes || !plan->edges || !plan->feeds || !plan->formulas || !plan->terms || !plan->gated ||
        !plan->audio) {
        bw_plan_free(plan);
        return NULL;
    }
    plan->node_count = spec->node_count;
    plan->true_peak_ceiling = spec->true_peak_ceiling;
    plan->headphones = spec->headphones;
    memset(plan->node_of_bus, BW_NONE, sizeof plan->node_of_bus);
    memset(plan->formula_of_control, BW_NONE, sizeof plan->formula_of_control);
    for (int i = 0; i < spec->node_count; i++) {
        if (spec->nodes[i].bus != BW_NONE) {
            plan->node_of_bus[spec->nodes[i].bus] = (int16_t)i;
        }
        if (spec->nodes[i].gate != BW_NONE) {
            plan->gated[plan->gated_count++] = i;
        }
    }
    for (int i = 0; i < spec->formula_count; i++) {
        plan->formula_of_control[spec->formulas[i].control] = (int16_t)i;
    }
    return plan;
}

void bw_plan_free(BwPlan *plan) {
    if (plan) {
        free(plan->nodes);
        free(plan->edges);
        free(plan->feeds);
        free(plan->formulas);
        free(plan->terms);
        free(plan->gated);
        resident_free(plan->audio);
    }
    free(plan);
}
