#include "rig.h"

static void starts_and_ends_on_its_frames(Rig *rig) {
    rig_fill_ramp(rig);
    rig_send(rig, start_op(0, 101, 500));
    rig_render_to(rig, 1024);
    for (int frame = 0; frame < 900; frame++) {
        CHECK_NEAR(rig->heard[frame][0], is_within(frame, 101, 600) ? rig->clips[frame - 101] : 0, 1e-9);
        CHECK(rig->heard[frame][1] == 0);
    }
    CHECK(rig->shared.late == 0 && rig->shared.voices == 0);
}

static void a_late_one_keeps_its_frame_and_is_counted(Rig *rig) {
    rig_fill_ramp(rig);
    rig_render_to(rig, 512);
    rig_send(rig, start_op(0, 412, 4000));
    rig_render_to(rig, 1024);
    CHECK(rig->heard[511][0] == 0);
    CHECK_NEAR(rig->heard[512][0], rig->clips[100], 1e-9);
    CHECK(rig->shared.late == 1);
}

static void skipped_blocks_are_caught_up_with(Rig *rig) {
    rig_fill_ramp(rig);
    rig_send(rig, start_op(0, 0, 4000));
    rig_send(rig, start_op(1, 700, 4000));
    rig_render_to(rig, 512);
    bw_skip(rig->core, 8);
    rig_render_to(rig, 1024);
    CHECK_NEAR(rig->heard[512][0], rig->clips[1024] + rig->clips[324], 1e-8);
}

static void a_cut_cancels_one_that_waits_and_fades_one_that_sounds(Rig *rig) {
    rig_fill_steady(rig, 0.25F);
    rig_send(rig, start_op(0, 0, 4000));
    rig_send(rig, start_op(1, 300, 4000));
    rig_send(rig, (BwOp){.kind = BW_CUT, .id = 0, .frame = 100, .frames = 480});
    rig_send(rig, (BwOp){.kind = BW_CUT, .id = 1, .frame = 300, .frames = 480});
    rig_render_to(rig, 1024);
    for (int frame = 0; frame < 900; frame++) {
        const double share = clamped((float)(frame - 100) / 480, 0, 1);
        CHECK_NEAR(rig->heard[frame][0], 0.25 * pow(cos(share * PI / 2), 2), 1e-6);
    }
    CHECK(rig->heard[580][0] == 0);
}

static void a_stereo_one_is_unchanged_in_the_centre(Rig *rig) {
    rig_fill_ramp(rig);
    BwOp op = start_op(0, 3, 500);
    op.as.start.clip.channels = 2;
    op.as.start.shape.pan = 0;
    rig_send(rig, op);
    rig_render_to(rig, 640);
    for (int i = 0; i < 1000; i++) {
        CHECK(rig->heard[3 + i / 2][i % 2] == rig->clips[i]);
    }
}

/* Only its left has sound. It goes from the centre at full width to a point on the right. */
static void a_stereo_one_narrows_to_a_point(Rig *rig) {
    for (int i = 0; i < 2000; i += 2) {
        rig->clips[i] = 0.25F;
    }
    BwOp op = start_op(0, 0, 1000);
    op.as.start.clip.channels = 2;
    op.as.start.shape.pan = 0;
    BwOp move = {BW_MOVE, 0, 100, 220, .as.move = op.as.start.shape};
    move.as.move.width = 0;
    rig_send(rig, op);
    rig_send(rig, move);
    move.frame = 400;
    move.as.move.pan = 1;
    rig_send(rig, move);
    rig_render_to(rig, 1024);
    for (int frame = 0; frame < 400; frame++) {
        const double moved = 0.125 * clamped((float)(frame - 100) / 220, 0, 1);
        CHECK_NEAR(rig->heard[frame][0], 0.25 - moved, 1e-6);
        CHECK_NEAR(rig->heard[frame][1], moved, 1e-6);
    }
    CHECK_NEAR(rig->heard[700][0], 0, 1e-6);
    CHECK_NEAR(rig->heard[700][1], 0.125 * sqrt(2), 1e-6);
}

static void a_send_that_starts_at_0_can_be_ramped(Rig *rig) {
    rig_fill_steady(rig, 0.25F);
    BwOp op = start_op(0, 0, 1000);
    op.as.start.bus = BW_NONE;
    op.as.start.send_bus = 0;
    BwOp move = {BW_MOVE, 0, 100, 220, .as.move = op.as.start.shape};
    move.as.move.send = 2;
    rig_send(rig, op);
    rig_send(rig, move);
    rig_render_to(rig, 1024);
    for (int frame = 0; frame < 900; frame++) {
        CHECK_NEAR(rig->heard[frame][0], 0.5 * clamped((float)(frame - 100) / 220, 0, 1), 1e-6);
    }
}

static void a_loop_has_no_seam_at_any_rate(Rig *rig) {
    rig_fill_sine(rig, 480, 0.25);
    BwOp op = start_op(0, 0, 400);
    op.as.start.loop_from = 100;
    op.as.start.loop_to = 300;
    op.as.start.shape.rate = 1.37;
    memset(rig->clips + 300, 0, 100 * sizeof(float));
    rig_send(rig, op);
    rig_render_to(rig, 4096);
    for (int frame = 16; frame < 4000; frame++) {
        CHECK_NEAR(rig->heard[frame][0], 0.25 * sin(2 * PI * 480 * 1.37 * frame / RATE), 1e-4);
    }
}

static void a_move_ramps_rate_and_gain_from_its_frame(Rig *rig) {
    rig_fill_sine(rig, 480, 0.25);
    rig_send(rig, start_op(0, 0, 20000));
    rig_send(rig, (BwOp){BW_MOVE, 0, 1000, 2008,
                         .as.move = {.rate = 2, .gain = 0.5F, .pan = -1, .cutoff_hz = 20000}});
    rig_render_to(rig, 4096);
    for (int frame = 0; frame < 4000; frame++) {
        const double elapsed = clamped((float)frame - 1000, 0, 2008);
        const double position = frame + elapsed * elapsed / 2 / 2008 + (double)larger(0, frame - 3008);
        CHECK_NEAR(rig->heard[frame][0], 0.25 * (1 - elapsed / 4016) * sin(2 * PI * 480 * position / RATE),
                   1e-4);
    }
}

static void the_low_pass_is_3_db_down_at_its_cut_off(Rig *rig) {
    rig_fill_sine(rig, 1000, 0.25);
    BwOp op = start_op(0, 0, 20000);
    op.as.start.shape.cutoff_hz = 1000;
    rig_send(rig, op);
    rig_render_to(rig, 4096);
    for (int frame = 2000; frame < 4000; frame++) {
        CHECK_NEAR(rig->heard[frame][0], -0.25 * sqrt(0.5) * cos(2 * PI * 1000 * frame / RATE), 1e-4);
    }
}

static void a_clip_is_silent_until_it_is_published(Rig *rig) {
    rig_fill_ramp(rig);
    BwOp op = start_op(0, 0, 2000);
    op.as.start.clip.ready = 5000;
    bw_publish(rig->clips + 5000, false);
    rig_send(rig, op);
    rig_render_to(rig, 512);
    bw_publish(rig->clips + 5000, true);
    rig_render_to(rig, 1024);
    CHECK(rig->heard[511][0] == 0 && rig->shared.late == 1);
    CHECK_NEAR(rig->heard[512][0], rig->clips[512], 1e-9);
}

static void each_curve_of_a_fader_follows_its_formula(Rig *rig) {
    rig_fill_steady(rig, 0.25F);
    BwOp op = start_op(0, 0, 9000);
    op.as.start.faders[0] = 7;
    rig_send(rig, op);
    for (int curve = BW_LINEAR; curve <= BW_DIP; curve++) {
        rig_send(rig, (BwOp){BW_RAMP, 7, 1000 * curve + 10, 900, .as.ramp = {0.8, 0.2, curve, 100}});
    }
    rig_render_to(rig, 4096);
    for (int i = 0; i < 900; i++) {
        CHECK_NEAR(4 * rig->heard[10 + i][0], 0.8 - 0.6 * i / 900, 1e-6);
        CHECK_NEAR(4 * rig->heard[1010 + i][0], 0.8 * pow(0.25, i / 900.0), 1e-6);
        CHECK_NEAR(4 * rig->heard[2010 + i][0], 0.2 + 0.6 * exp(-14.0 * i / 900), 1e-6);
        CHECK_NEAR(4 * rig->heard[3010 + i][0], i < 100 ? 0.8 - 0.006 * i : 0.2 + 0.001 * (i - 100), 1e-6);
    }
}

static void a_clear_fades_the_old_and_spares_the_new(Rig *rig) {
    rig_fill_steady(rig, 0.25F);
    rig_send(rig, start_op(0, 0, 9000));
    rig_send(rig, start_op(1, 700, 9000));
    rig_send(rig, (BwOp){.kind = BW_CLEAR, .id = 2, .frame = 100, .frames = 256});
    rig_send(rig, start_op(3, 100, 500));
    rig_render_to(rig, 1024);
    for (int frame = 0; frame < 900; frame++) {
        const double old = clamped((float)(356 - frame) / 256, 0, 1);
        CHECK_NEAR(rig->heard[frame][0], 0.25 * (old + is_within(frame, 100, 599)), 1e-6);
    }
}

static void bad_ops_are_refused_and_counted(Rig *rig) {
    rig_fill_steady(rig, 0.25F);
    BwOp ops[] = {start_op(0, 0, 9),
                  start_op(1, 0, 9),
                  start_op(2, 0, 9),
                  start_op(3, 0, 9),
                  start_op(4, 0, -1),
                  {BW_RAMP, BW_CONTROLS, .as.ramp.to = 1},
                  {BW_RAMP, .as.ramp.to = NAN},
                  {.kind = 99}};
    ops[0].as.start.bus = BW_BUSES;
    ops[1].as.start.shape.gain = NAN;
    ops[2].as.start.faders[3] = -2;
    ops[3].as.start.loop_to = 10;
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        rig_send(rig, ops[i]);
    }
    rig_send(rig, start_op(5, 0, CLIP_SAMPLES + 1)); /* It is silent, as it reaches past its region. */
    rig_render_to(rig, 128);
    CHECK(rig->shared.refused == sizeof ops / sizeof *ops && peak_of(rig->heard[0], 64 * CHANNELS) == 0);
}

static void more_voices_than_it_holds_are_refused_and_counted(Rig *rig) {
    for (int id = 0; id < BW_VOICES + 5; id++) {
        rig_send(rig, start_op(id, 0, 1000));
        bw_render(rig->core, NULL, 0);
    }
    rig_render_to(rig, 64);
    CHECK(rig->shared.refused == 5 && rig->shared.voices == BW_VOICES);
}

static void cancelled_voices_leave_room(Rig *rig) {
    for (int id = 0; id < 5 * BW_VOICES; id++) {
        rig_send(rig, start_op(id, 0, 1000));
        rig_send(rig, (BwOp){.kind = BW_CUT, .id = larger(id - 10, 0)});
        bw_render(rig->core, NULL, 0);
    }
    rig_render_to(rig, 64);
    CHECK(rig->shared.refused == 0 && rig->shared.voices == 10);
}

int main(void) {
    void (*const tests[])(Rig *) = {
        starts_and_ends_on_its_frames,
        a_late_one_keeps_its_frame_and_is_counted,
        skipped_blocks_are_caught_up_with,
        a_cut_cancels_one_that_waits_and_fades_one_that_sounds,
        a_stereo_one_is_unchanged_in_the_centre,
        a_stereo_one_narrows_to_a_point,
        a_send_that_starts_at_0_can_be_ramped,
        a_loop_has_no_seam_at_any_rate,
        a_move_ramps_rate_and_gain_from_its_frame,
        the_low_pass_is_3_db_down_at_its_cut_off,
        a_clip_is_silent_until_it_is_published,
        each_curve_of_a_fader_follows_its_formula,
        a_clear_fades_the_old_and_spares_the_new,
        bad_ops_are_refused_and_counted,
        more_voices_than_it_holds_are_refused_and_counted,
        cancelled_voices_leave_room,
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        Rig *rig = rig_new(NULL);
        tests[i](rig);
        rig_free(rig);
    }
    return 0;
}
