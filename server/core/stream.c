/* Paces the core in real time, for a device or with none, and reports on each callback. */
#include "platform.h"
#include "state.h"

/* After a longer gap the sound jumps ahead to the beat. After a shorter one the beat waits for the sound. */
#define GAP_SECONDS 0.25
#define LONGEST_DAC_SECONDS 2.0
/* Waking costs more than a silent buffer, and nobody waits for one, so the stand-in makes them this late. */
#define SILENT_LAG_SECONDS 0.02

enum { OUTPUT_UNDERFLOW = 4, PIECE_SAMPLES = 8192 };

int bw_read_reports(BwShared *shared, BwReport *into, int most) {
    const uint64_t written = LOAD_ACQUIRE(&shared->reports_written);
    int count = 0;
    for (; count < most && shared->reports_read + count < written; count++) {
        into[count] = shared->reports[(shared->reports_read + count) % BW_REPORT_RING];
    }
    STORE_RELEASE(&shared->reports_read, shared->reports_read + count);
    return count;
}

static void send_report(BwShared *shared, const BwReport *report) {
    if (shared->reports_written - LOAD_ACQUIRE(&shared->reports_read) < BW_REPORT_RING) {
        shared->reports[shared->reports_written % BW_REPORT_RING] = *report;
        STORE_RELEASE(&shared->reports_written, shared->reports_written + 1);
    }
}

static void remember(const BwStream *stream, const float *piece, int64_t frame, int64_t count) {
    const int64_t channels = stream->core->settings.channels;
    for (int64_t done = 0; stream->history && done < count;) {
        const int64_t at = (frame + done + stream->history_frames) % stream->history_frames;
        const int64_t run = smaller(count - done, stream->history_frames - at);
        memcpy(stream->history + at * channels, piece + done * channels, run * channels * sizeof *piece);
        done += run;
    }
}

static void give_to_device(const BwStream *stream, const float *piece, float *output, int64_t count) {
    const int64_t channels = stream->core->settings.channels;
    const int64_t wanted = stream->device_channels;
    const int64_t usable = LOAD_ACQUIRE(&stream->usable_channels);
    const int64_t given = usable ? smaller(usable, channels) : channels;
    for (int64_t i = 0; i < count; i++) {
        const float *frame = piece + i * channels;
        for (int64_t channel = 0; channel < wanted; channel++) {
            output[i * wanted + channel] = wanted == 1       ? (frame[0] + frame[1]) / 2
                                           : channel < given ? frame[channel]
                                                             : 0;
        }
    }
}

/* `output` may be NULL. False if the buffer was silent. */
static bool play(BwStream *stream, float *output, BwReport report) {
    BwCore *core = stream->core;
    const double rate = core->settings.sample_rate;
    const double gap = stream->next_heard_at > 0 ? report.heard_at - stream->next_heard_at : 0;
    if (stream->is_new || gap > GAP_SECONDS) {
        bw_skip(core, llround(gap * rate / BW_BLOCK));
        report.flags = (report.flags & BW_FROM_DAC) | (stream->is_new ? BW_NEW_STREAM : BW_DROPOUT);
        stream->is_new = 0;
    }
    stream->next_heard_at = report.heard_at + report.frames / rate;
    report.frame = next_output_frame(core);
    STORE_RELEASE(&core->settings.shared->next_callback_frame, report.frame + report.frames);
    for (int64_t done = 0; done < report.frames;) {
        float piece[PIECE_SAMPLES];
        const int64_t count = smaller(report.frames - done, PIECE_SAMPLES / core->settings.channels);
        report.flags |= bw_render(core, piece, count) ? BW_SOUNDED : 0;
        remember(stream, piece, report.frame + done, count);
        if (output) {
            give_to_device(stream, piece, output + done * stream->device_channels, count);
        }
        done += count;
    }
    report.busy_seconds = now_seconds() - report.called_at;
    send_report(core->settings.shared, &report);
    return report.flags & BW_SOUNDED;
}

int bw_device_callback(const void *input, void *output, unsigned long frames, const BwDeviceTimes *times,
                       unsigned long status, void *stream) {
    (void)input;
    const BwStream *own = stream;
    if (own->is_new && own->asks_for_priority) {
        ask_for_realtime_priority();
    }
    const double now = now_seconds();
    /* Only this difference can be used: the DAC time's origin varies by host, and some report none. */
    const double ahead = times->dac - times->now;
    /* PortAudio adds what it holds itself, which is less than a buffer, to what the host has queued. */
    const bool is_empty = ahead * own->core->settings.sample_rate < (double)frames - 0.5;
    /* A host that was stalled too may still count audio as queued after its time has passed. */
    const bool is_overdue = own->next_heard_at > 0 && now > own->next_heard_at;
    const bool ran_dry = own->infers_underflow && (is_empty || is_overdue);
    const bool from_dac =
        own->trusts_dac_time && (ahead > 0 || ran_dry) && ahead < LONGEST_DAC_SECONDS && times->now > 0;
    const BwReport report = {
        .frames = (int32_t)frames,
        .flags = (from_dac ? BW_FROM_DAC : 0) | (ran_dry || status & OUTPUT_UNDERFLOW ? BW_DROPOUT : 0),
        .called_at = now,
        .heard_at = now + (from_dac ? ahead : own->latency_seconds) + own->mixer_seconds,
    };
    play(stream, output, report);
    return 0;
}

void bw_stand_in(BwStream *stream) {
    const double step = (double)stream->buffer_frames / stream->core->settings.sample_rate;
    double due = stream->next_heard_at > 0 ? stream->next_heard_at : now_seconds();
    due += fmax(0, ceil((now_seconds() - due) / step)) * step;
    for (bool sounded = true; !LOAD_ACQUIRE(&stream->stopping);) {
        const double early = due - now_seconds();
        if (early > 0) {
            sleep_seconds(early + (sounded ? 0 : SILENT_LAG_SECONDS));
        } else if (-early > 2 * GAP_SECONDS) {
            due += floor(-early / step) * step;
        }
        const BwReport report = {0, stream->buffer_frames, BW_FROM_DAC, now_seconds(), due, 0};
        sounded = play(stream, NULL, report);
        due += step;
    }
}
