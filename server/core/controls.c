#include "controls.h"

#include "plan.h"

#define FOLLOW_SPAN 14.0
#define LEAST_GLIDE 1e-9
/* The fastest that a slew allows. */
#define SHARE_SECONDS 0.015F
#define SHARE_AT_ENDS 0.1F /* Of that speed, so that it starts and stops gently. */
#define OCTAVES_A_SECOND 300.0F
#define PERIOD_GROWTH                                                                                        \
    0.25F /* In seconds a second. A falling filter keeps the energy of its faster swing.                     \
           */

enum { DEEPEST_FORMULA = 128 };

static float end_of(const Ramp *ramp) { return ramp->ramp.curve == BW_DIP ? 1 : (float)ramp->ramp.to; }

static void unlink_ramp(Controls *controls, Control *control, int32_t number) {
    Ramp *ramp = &controls->pool[number];
    *(ramp->previous ? &controls->pool[ramp->previous].next : &control->first) = ramp->next;
    *(ramp->next ? &controls->pool[ramp->next].previous : &control->last) = ramp->previous;
    ramp->next = controls->spare;
    controls->spare = number;
}

static void forget_past(Controls *controls, Control *control) {
    while (control->first) {
        const Ramp *ramp = &controls->pool[control->first];
        const bool is_replaced = ramp->next && controls->pool[ramp->next].frame <= controls->past;
        if (!is_replaced && ramp->frame + larger(ramp->frames, 1) > controls->past) {
            return;
        }
        control->settled = end_of(ramp);
        control->has_settled = true;
        unlink_ramp(controls, control, control->first);
    }
}

static bool is_well_formed(const BwRamp *ramp, int64_t frames) {
    if (!(fabs(ramp->from) <= LOUDEST && fabs(ramp->to) <= LOUDEST) ||
        !is_within(ramp->curve, BW_LINEAR, BW_DIP)) {
        return false;
    }
    if (ramp->curve == BW_GLIDE) {
        return ramp->from >= LEAST_GLIDE && ramp->to >= LEAST_GLIDE;
    }
    return ramp->curve != BW_DIP || is_within(ramp->attack, 1, frames - 1);
}

bool controls_take(Controls *controls, const BwOp *op) {
    if (!is_within(op->id, 0, BW_CONTROLS - 1) ||
        (op->kind == BW_RAMP && !is_well_formed(&op->as.ramp, op->frames))) {
        return false;
    }
    Control *control = &controls->all[op->id];
    controls->changes++;
    const bool forgets = op->kind == BW_FORGET;
    while (control->last && (forgets || controls->pool[control->last].frame >= op->frame)) {
        unlink_ramp(controls, control, control->last);
    }
    forget_past(controls, control);
    control->has_settled &= !forgets;
    if (op->kind != BW_RAMP) {
        return true;
    }
    /* A new one stands where its first ramp starts, as its plan may come before that. */
    if (!control->has_settled) {
        control->settled = (float)op->as.ramp.from;
        control->has_settled = true;
    }
    int32_t number = controls->spare;
    if (number) {
        controls->spare = controls->pool[number].next;
    } else if (controls->used < RAMP_POOL - 1) {
        number = ++controls->used;
    } else {
        return false;
    }
    controls->pool[number] = (Ramp){op->as.ramp, op->frame, op->frames, .previous = control->last};
    *(control->last ? &controls->pool[control->last].next : &control->first) = number;
    control->last = number;
    return true;
}

void controls_begin_pass(Controls *controls, int64_t frame, const BwPlan *plan, Signal plan_fade) {
    controls->pass++;
    controls->frame = frame;
    controls->plan = plan;
    controls->plan_fade = plan_fade;
}

/* Writes `count` values of a ramp that is still moving, from `elapsed` frames into it. */
static void trace(const Ramp *timed, double elapsed, float *values, int count) {
    const BwRamp *ramp = &timed->ramp;
    const double frames = (double)timed->frames;
    if (ramp->curve == BW_GLIDE || ramp->curve == BW_FOLLOW) {
        const bool glides = ramp->curve == BW_GLIDE;
        const double per_frame = (glides ? log(ramp->to / ramp->from) : -FOLLOW_SPAN) / frames;
        const double base = glides ? 0 : ramp->to;
        double ratio = exp(per_frame);
        double parts[BW_BLOCK];
        parts[0] = (ramp->from - base) * exp(per_frame * elapsed);
        /* Doubling what is known, so that no product waits for the one before. */
        for (int known = 1; known < BW_BLOCK; known *= 2) {
            for (int i = 0; i < known; i++) {
                parts[known + i] = parts[i] * ratio;
            }
            ratio *= ratio;
        }
        for (int i = 0; i < count; i++) {
            values[i] = (float)(base + parts[i]);
        }
        return;
    }
    const double turn = ramp->curve == BW_DIP ? ramp->attack : frames;
    const double slope = (ramp->to - ramp->from) / turn;
    const double slope_back = turn < frames ? (1 - ramp->to) / (frames - turn) : 0;
    for (int i = 0; i < count; i++) {
        const double at = elapsed + i;
        values[i] = (float)(at < turn ? ramp->from + slope * at : ramp->to + slope_back * (at - turn));
    }
}

static Signal own_value(Controls *controls, Control *control, float *values) {
    forget_past(controls, control);
    control->still_before = control->first ? controls->pool[control->first].frame - BW_BLOCK : FRAME_LIMIT;
    const int64_t frame = controls->frame;
    Signal signal = {.steady = control->has_settled ? control->settled : 1};
    for (int32_t number = control->first; number; number = controls->pool[number].next) {
        const Ramp *ramp = &controls->pool[number];
        /* A pass that a clear makes ahead of time must not depend on which later ramps have come yet. */
        if (ramp->frame >= controls->past + BW_BLOCK) {
            break;
        }
        if (ramp->frame + ramp->frames <= frame) {
            signal = (Signal){.steady = end_of(ramp)};
            continue;
        }
        const int first = (int)larger(0, ramp->frame - frame);
        const int last = (int)smaller(BW_BLOCK, ramp->frame + ramp->frames - frame);
        if (first && !signal.moving) {
            fill(values, signal);
        }
        trace(ramp, (double)(frame + first - ramp->frame), values + first, last - first);
        for (int i = last; i < BW_BLOCK; i++) {
            values[i] = end_of(ramp);
        }
        signal.moving = values;
    }
    return signal;
}

static float blended(float value, float target, float amount) {
    return amount >= 1 ? target : value + (target - value) * (amount > 0 ? amount : 0);
}

static void blend(const BwTerm *restrict term, float *restrict values, const float *restrict inputs) {
    for (int i = 0; i < BW_BLOCK; i++) {
        values[i] = blended(values[i], term->target, inputs[i] * term->scale + term->offset);
    }
}

static float applied(const BwTerm *term, float value, float input) {
    if (term->kind == BW_TIMES) {
        return value * input;
    }
    const float amount = input * term->scale + term->offset;
    if (term->kind == BW_BLEND_OCTAVES && amount > 0 && amount < 1 && value > 0 && term->target > 0) {
        return value * powf(term->target / value, amount);
    }
    return blended(value, term->target, amount);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static Signal with_terms(Controls *controls, Control *control, const BwTerm *terms, int count, float *values,
                         int depth) {
    Signal signal = control->signal;
    for (const BwTerm *term = terms; term < terms + count; term++) {
        const Signal input = controls_work_out(controls, term->control, depth + 1);
        control->still_before = smaller(control->still_before, controls->all[term->control].still_before);
        const BwFormula *theirs = plan_formula(controls->plan, term->control);
        control->reads_a_slew |= theirs && (theirs->slew || controls->all[term->control].reads_a_slew);
        if (!signal.moving && !input.moving) {
            signal.steady = applied(term, signal.steady, input.steady);
            continue;
        }
        if (signal.moving != values) {
            fill(values, signal);
        }
        signal.moving = values;
        float inputs[BW_BLOCK];
        fill(inputs, input);
        if (term->kind == BW_TIMES) {
            scale(values, inputs);
        } else if (term->kind == BW_BLEND) {
            blend(term, values, inputs);
        } else {
            for (int i = 0; i < BW_BLOCK; i++) {
                values[i] = applied(term, values[i], inputs[i]);
            }
        }
    }
    return signal;
}

/* Follows the control's signal from `value`, as fast as the slew allows. */
static void slew(const Controls *controls, Control *control, BwSlew kind, float value, float *values) {
    const float seconds = 1 / (float)controls->sample_rate;
    for (int i = 0; i < BW_BLOCK; i++) {
        const float eased = clamped(SHARE_AT_ENDS + 4 * fminf(value, 1 - value), SHARE_AT_ENDS, 1);
        const float rise = kind == BW_SHARE ? eased / SHARE_SECONDS : value * OCTAVES_A_SECOND * logf(2);
        const float fall = kind == BW_SHARE ? rise : fminf(rise, value * value * PERIOD_GROWTH);
        value = clamped(signal_at(control->signal, i), value - fall * seconds, value + rise * seconds);
        values[i] = value;
    }
    control->signal.moving = values;
    control->still_before = -FRAME_LIMIT;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
Signal controls_work_out(Controls *controls, int number, int depth) {
    Control *control = &controls->all[number];
    if (control->pass == controls->pass) {
        return control->signal;
    }
    const BwFormula *formula = plan_formula(controls->plan, number);
    if (control->changes == controls->changes && controls->past < control->still_before) {
        control->pass = controls->pass;
        /* Whether a slew counts as heard must not depend on whether this value was still known. */
        for (int i = 0; control->reads_a_slew && depth <= DEEPEST_FORMULA && i < formula->term_count; i++) {
            controls_work_out(controls, controls->plan->terms[formula->first_term + i].control, depth + 1);
        }
        return control->signal;
    }
    const bool was_heard = control->pass == controls->pass - 1 && control->pass > 0;
    const float last_value = control->last_value;
    control->changes = controls->changes;
    float *values = controls->values[number];
    control->pass = controls->pass; /* A formula that depends on itself reads its own value. */
    control->signal = own_value(controls, control, values);
    control->reads_a_slew = false;
    if (!formula || depth > DEEPEST_FORMULA) {
        return control->signal;
    }
    const BwTerm *terms = controls->plan->terms;
    const bool is_changing = formula->first_old_term != BW_NONE && controls->plan_fade.moving;
    float before[BW_BLOCK];
    if (is_changing) {
        float scratch[BW_BLOCK];
        const BwTerm *old = terms + formula->first_old_term;
        fill(before, with_terms(controls, control, old, formula->old_term_count, scratch, depth));
    }
    Signal signal =
        with_terms(controls, control, terms + formula->first_term, formula->term_count, values, depth);
    if (is_changing) {
        for (int i = 0; i < BW_BLOCK; i++) {
            values[i] = before[i] + (signal_at(signal, i) - before[i]) * controls->plan_fade.moving[i];
        }
        signal.moving = values;
        control->still_before = -FRAME_LIMIT;
    }
    control->signal = signal;
    if (formula->slew && was_heard && (signal.moving || signal.steady != last_value)) {
        slew(controls, control, formula->slew, last_value, values);
    }
    control->last_value = signal_at(control->signal, BW_BLOCK - 1);
    return control->signal;
}
