/* The ring that brings ops from the conductor, and what each does on arrival. Nothing in the ring is trusted.
 */
#include "state.h"

static size_t size_of_op(int64_t kind) {
    const size_t body = kind == BW_START     ? sizeof(BwStart)
                        : kind == BW_RELEASE ? sizeof(BwRelease)
                        : kind == BW_MOVE    ? sizeof(BwShape)
                        : kind == BW_RAMP    ? sizeof(BwRamp)
                                             : 0;
    return offsetof(BwOp, as) + body;
}

size_t bw_send_ops(BwShared *shared, const void *ops, size_t bytes) {
    const uint64_t read = LOAD_ACQUIRE(&shared->ops_read);
    uint64_t written = shared->ops_written;
    for (const char *op = ops; bytes >= offsetof(BwOp, as) && written - read < BW_OP_RING;) {
        int64_t kind = 0;
        memcpy(&kind, op, sizeof kind);
        const size_t size = size_of_op(kind);
        if (size > bytes) {
            break;
        }
        memcpy(&shared->ops[written++ % BW_OP_RING], op, size);
        op += size;
        bytes -= size;
    }
    STORE_RELEASE(&shared->ops_written, written);
    return bytes;
}

int bw_send(BwShared *shared, const void *ops, size_t bytes) { return !bw_send_ops(shared, ops, bytes); }

static bool take_start(BwCore *core, const BwOp *op) {
    if (!voices_add(&core->voices, op)) {
        return false;
    }
    if (!schedule_add(&core->schedule, op, &core->voices)) {
        voices_remove(&core->voices, voices_find(&core->voices, op->id));
        return false;
    }
    regions_hint(&core->regions, &op->as.start.clip, (int64_t)op->as.start.position);
    return true;
}

static bool take_change(BwCore *core, const BwOp *op) {
    const BwRelease *release = &op->as.release;
    if ((op->kind == BW_MOVE && !is_well_formed_shape(&op->as.move)) ||
        (op->kind == BW_RELEASE &&
         !(is_well_formed_clip(&release->clip) && is_well_formed_fade(&release->release)))) {
        return false;
    }
    Voice *voice = voices_find(&core->voices, op->id);
    if (!voice) {
        return true; /* It has ended, which the conductor need not know. */
    }
    if (op->kind == BW_RELEASE) {
        voice_release(voice, release);
    } else if (op->kind == BW_CUT && !voice->has_begun && voice->start >= op->frame) {
        voices_remove(&core->voices, voice);
    } else {
        return schedule_add(&core->schedule, op, &core->voices);
    }
    return true;
}

static bool take(BwCore *core, const BwOp *op) {
    if (!is_well_formed_fade(&(BwFade){op->frame, op->frames}) || !is_within(op->id, 0, FRAME_LIMIT)) {
        return false;
    }
    switch (op->kind) {
    case BW_START:
        return take_start(core, op);
    case BW_RELEASE:
    case BW_CUT:
    case BW_UNCUT:
    case BW_MOVE:
        return take_change(core, op);
    case BW_RAMP:
    case BW_DROP_RAMPS:
    case BW_FORGET:
        return controls_take(&core->controls, op);
    case BW_CLEAR:
        return op->frames <= BW_LONGEST_CLEAR && schedule_add(&core->schedule, op, &core->voices);
    default:
        return false;
    }
}

void take_ops(BwCore *core) {
    BwShared *shared = core->settings.shared;
    const uint64_t first = shared->ops_read;
    const uint64_t waiting = LOAD_ACQUIRE(&shared->ops_written) - first;
    const uint64_t count = waiting < BW_OP_RING ? waiting : BW_OP_RING;
    for (uint64_t i = 0; i < count; i++) {
        const BwOp op = shared->ops[(first + i) % BW_OP_RING];
        if (take(core, &op)) {
            shared->late += op.frame < core->frame;
        } else {
            shared->refused++;
        }
    }
    STORE_RELEASE(&shared->ops_read, first + count);
}
