/* Values that move in time. Each is worked out in closed form at absolute frames, and only when it is read.
 */
#ifndef BEATWELL_CONTROLS_H
#define BEATWELL_CONTROLS_H

#include "block.h"

enum { RAMP_POOL = 2 * BW_CONTROLS };

/* Ramps are linked by their number in the pool, from 1 up, so that zeroed memory is an empty list. */
typedef struct {
    BwRamp ramp;
    int64_t frame;
    int64_t frames;
    int32_t next;
    int32_t previous;
} Ramp;

typedef struct {
    int32_t first;
    int32_t last;
    bool has_settled; /* Else it stands at 1. */
    float settled;
    int64_t pass; /* The one that `signal` is for. */
    Signal signal;
    bool reads_a_slew;    /* A control that its formula depends on has one. */
    float last_value;     /* Of `signal`. */
    int64_t changes;      /* If there has been no other since, */
    int64_t still_before; /* `signal` also holds while `past` is before this. */
} Control;

typedef struct {
    Control all[BW_CONTROLS];
    float values[BW_CONTROLS][BW_BLOCK];
    Ramp pool[RAMP_POOL];
    int32_t used;
    int32_t spare;
    int64_t past; /* No frame before this one will be read again. */
    int64_t pass;
    int64_t changes; /* Ops taken, and plans adopted. */
    int64_t frame;
    int sample_rate;
    const BwPlan *plan;
    Signal plan_fade; /* From 0 to 1 as the plan takes over. */
} Controls;

/* All of these are for the audio thread. */

/* False if the op is malformed, or there is no room. */
bool controls_take(Controls *controls, const BwOp *op);
/* What is read from now on is for the block that starts on this frame. */
void controls_begin_pass(Controls *controls, int64_t frame, const BwPlan *plan, Signal plan_fade);
Signal controls_work_out(Controls *controls, int number, int depth);

static inline Signal controls_read(Controls *controls, int number) {
    if (number == BW_NONE) {
        return (Signal){.steady = 1};
    }
    const Control *control = &controls->all[number];
    return control->pass == controls->pass ? control->signal : controls_work_out(controls, number, 0);
}

#endif
