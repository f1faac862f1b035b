#include "schedule.h"

enum { RANK_SHIFT = 60 };

static bool is_before(const Due *a, const Due *b) {
    return a->when.frame != b->when.frame ? a->when.frame < b->when.frame : a->order < b->order;
}

static void push(Schedule *schedule, Due due) {
    int32_t at = schedule->count++;
    for (; at && is_before(&due, &schedule->waiting[(at - 1) / 2]); at = (at - 1) / 2) {
        schedule->waiting[at] = schedule->waiting[(at - 1) / 2];
    }
    schedule->waiting[at] = due;
}

static void drop_orphans(Schedule *schedule, Voices *voices) {
    const int32_t count = schedule->count;
    schedule->count = 0;
    for (int32_t i = 0; i < count; i++) {
        const Due due = schedule->waiting[i];
        if (due.kind == BW_CLEAR || voices_find(voices, due.id)) {
            push(schedule, due);
        }
    }
}

bool schedule_add(Schedule *schedule, const BwOp *op, Voices *voices) {
    /* Looking costs a pass over all of it, so a schedule that stays full is not searched for each op. */
    if (schedule->count >= SCHEDULE_ROOM - BW_OP_RING && schedule->arrivals % BW_OP_RING == 0) {
        drop_orphans(schedule, voices);
    }
    schedule->arrivals++;
    if (schedule->count == SCHEDULE_ROOM) {
        return false;
    }
    const bool starts = op->kind == BW_START;
    const uint64_t rank = op->kind == BW_CLEAR ? 0 : starts ? 1 + (uint64_t)op->as.start.layer : 3;
    const uint64_t order = rank << RANK_SHIFT | (starts ? (uint64_t)op->id : schedule->arrivals);
    push(schedule, (Due){{op->frame, op->frames}, order, op->id, (BwOpKind)op->kind, op->as.move});
    return true;
}

bool schedule_take(Schedule *schedule, int64_t before, Due *due) {
    if (!schedule->count || schedule->waiting[0].when.frame >= before) {
        return false;
    }
    *due = schedule->waiting[0];
    const Due last = schedule->waiting[--schedule->count];
    int32_t at = 0;
    for (int32_t child = 1; child < schedule->count; at = child, child = 2 * child + 1) {
        child += child + 1 < schedule->count &&
                 is_before(&schedule->waiting[child + 1], &schedule->waiting[child]);
        if (!is_before(&schedule->waiting[child], &last)) {
            break;
        }
        schedule->waiting[at] = schedule->waiting[child];
    }
    schedule->waiting[at] = last;
    return true;
}
