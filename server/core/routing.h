/* Runs a plan for one block: each node that is awake, and its edges. Audio thread only. */
#ifndef BEATWELL_ROUTING_H
#define BEATWELL_ROUTING_H

#include "chain.h"
#include "controls.h"
#include "plan.h"

/* The pairs of output channels, for one block. */
typedef struct {
    Stereo pairs[BW_CHANNELS / 2];
    bool is_filled[BW_CHANNELS / 2];
    int count;
} Outputs;

typedef struct {
    BwPlan *plan;
    int cleared_frames; /* Of this pass, before a BW_CLEAR. A gate that was open in them counts as closed. */
    int64_t plan_frame; /* When it began to take over. */
    float fade[BW_BLOCK];
    Controls *controls;
    BwShared *shared;
    Lock lock;
} Routing;

void routing_adopt(Routing *routing, BwPlan *plan, int64_t frame);
/* Empties the buses, for voices to add the block on this frame to. */
void routing_begin_pass(Routing *routing, int64_t frame);
void routing_end_pass(Routing *routing, Outputs *outputs);
/* Ends every tail. */
void routing_clear(Routing *routing);

#endif
