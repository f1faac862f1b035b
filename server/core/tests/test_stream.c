/* What the device's callback makes of the times and flags that each kind of host gives it. */
#include "rig.h"

enum { BUFFER = 256, UNDERFLOW = 4 };

static const double BUFFER_SECONDS = (double)BUFFER / RATE;

static BwReport call_on(Rig *rig, BwStream *stream, double queued_seconds, unsigned long status) {
    float output[BUFFER * 2];
    BwReport report;
    stream->core = rig->core;
    stream->device_channels = 2;
    bw_device_callback(NULL, output, BUFFER, &(BwDeviceTimes){0, 5000, 5000 + queued_seconds}, status,
                       stream);
    CHECK(bw_read_reports(&rig->shared, &report, 1) == 1);
    return report;
}

static BwReport call(Rig *rig, BwStream *stream, double queued_seconds, unsigned long status) {
    stream->next_heard_at = 0; /* so that a stall of this test is not taken for a gap */
    return call_on(rig, stream, queued_seconds, status);
}

static void check_report(BwReport report, int flags, double heard_in_seconds) {
    CHECK(report.flags == flags);
    CHECK_NEAR(report.heard_at - report.called_at, heard_in_seconds, 1e-6);
}

static void most_hosts_are_taken_at_their_word(Rig *rig) {
    BwStream stream = {.trusts_dac_time = 1, .latency_seconds = 0.02};
    check_report(call(rig, &stream, 0.001, 0), BW_FROM_DAC, 0.001);
    check_report(call(rig, &stream, 0.015, UNDERFLOW), BW_FROM_DAC | BW_DROPOUT, 0.015);
    check_report(call(rig, &stream, 0, 0), 0, 0.02);
}

static void a_dac_time_that_is_only_the_present_gives_way_to_the_latency(Rig *rig) {
    BwStream stream = {.latency_seconds = 0.12};
    check_report(call(rig, &stream, 0, 0), 0, 0.12);
    check_report(call(rig, &stream, BUFFER_SECONDS, 0), 0, 0.12);
}

static void an_empty_queue_is_a_dropout_once_it_has_been_filled(Rig *rig) {
    BwStream stream = {.trusts_dac_time = 1, .infers_underflow = 1, .is_new = 1, .latency_seconds = 0.03};
    check_report(call(rig, &stream, 0, 0), BW_FROM_DAC | BW_NEW_STREAM, 0);
    check_report(call(rig, &stream, BUFFER_SECONDS, 0), BW_FROM_DAC, BUFFER_SECONDS);
    check_report(call(rig, &stream, 0.02, 0), BW_FROM_DAC, 0.02);
    check_report(call(rig, &stream, 0, 0), BW_FROM_DAC | BW_DROPOUT, 0);
    check_report(call(rig, &stream, 0.004, 0), BW_FROM_DAC | BW_DROPOUT, 0.004);
}

static void a_callback_after_the_queues_end_is_a_dropout_whatever_the_host_has_queued(Rig *rig) {
    BwStream stream = {.trusts_dac_time = 1, .infers_underflow = 1};
    stream.next_heard_at = call(rig, &stream, 0.02, 0).called_at - 0.001;
    check_report(call_on(rig, &stream, 0.02, 0), BW_FROM_DAC | BW_DROPOUT, 0.02);
    stream.next_heard_at += 60;
    check_report(call_on(rig, &stream, 0.02, 0), BW_FROM_DAC, 0.02);
}

static void the_systems_mixer_is_added(Rig *rig) {
    BwStream stream = {.trusts_dac_time = 1, .mixer_seconds = 0.01};
    check_report(call(rig, &stream, 0.02, 0), BW_FROM_DAC, 0.03);
}

int main(void) {
    Rig *rig = rig_new(NULL);
    most_hosts_are_taken_at_their_word(rig);
    a_dac_time_that_is_only_the_present_gives_way_to_the_latency(rig);
    an_empty_queue_is_a_dropout_once_it_has_been_filled(rig);
    a_callback_after_the_queues_end_is_a_dropout_whatever_the_host_has_queued(rig);
    the_systems_mixer_is_added(rig);
    rig_free(rig);
    return 0;
}
