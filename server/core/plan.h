/* The routing: nodes in the order in which they are processed, with a block of audio for each. */
#ifndef BEATWELL_PLAN_H
#define BEATWELL_PLAN_H

#include "block.h"

enum { NODES_A_WORD = 64, NODE_WORDS = BW_NODES / NODES_A_WORD };

struct BwPlan {
    BwNode *nodes;
    BwEdge *edges;
    BwFeed *feeds;
    BwFormula *formulas;
    BwTerm *terms;
    int32_t *gated; /* The nodes that have a gate. */
    Stereo *audio;
    int32_t node_count;
    int32_t gated_count;
    int32_t headphones;
    float true_peak_ceiling;
    int16_t node_of_bus[BW_BUSES];
    int16_t formula_of_control[BW_CONTROLS];
    /* A bit for each node, so that a silent one costs nothing. */
    uint64_t filled[NODE_WORDS];  /* Its audio is of this pass. */
    uint64_t keyed[NODE_WORDS];   /* Its gate is open, or a node that it listens to sounds. */
    uint64_t ringing[NODE_WORDS]; /* It has a tail. */
};

static inline bool has_bit(const uint64_t *bits, unsigned node) {
    return bits[node / NODES_A_WORD] >> (node % NODES_A_WORD) & 1;
}

static inline void set_bit(uint64_t *bits, unsigned node, bool on) {
    const uint64_t bit = UINT64_C(1) << (node % NODES_A_WORD);
    bits[node / NODES_A_WORD] = on ? bits[node / NODES_A_WORD] | bit : bits[node / NODES_A_WORD] & ~bit;
}

static inline const BwFormula *plan_formula(const BwPlan *plan, int control) {
    const int number = plan->formula_of_control[control];
    return number == BW_NONE ? NULL : &plan->formulas[number];
}

/* Audio thread. A node's audio in this pass, to add to. */
static inline Stereo *plan_audio(BwPlan *plan, int node) {
    if (!has_bit(plan->filled, node)) {
        set_bit(plan->filled, node, true);
        silence(&plan->audio[node]);
    }
    return &plan->audio[node];
}

/* The same for a bus, or NULL if this plan has none of that number. */
static inline Stereo *plan_bus(BwPlan *plan, int bus) {
    return bus == BW_NONE || plan->node_of_bus[bus] == BW_NONE ? NULL
                                                               : plan_audio(plan, plan->node_of_bus[bus]);
}

#endif
