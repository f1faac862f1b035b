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
    Stereo withheld[BW_CHANNELS / 2]; /* What players' volumes took from a pair. */
    bool is_turned_down[BW_CHANNELS / 2];
    int count;
} Outputs;

typedef struct {
    BwPlan *plan;
    int64_t plan_frame;    /* When it began to take over. */
    int64_t cleared_until; /* The end of the last BW_CLEAR's fade. Before it, every gate counts as closed. */
    int cleared_frames;    /* Those of this pass that lie before it. */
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
