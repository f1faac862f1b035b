/* A voice's samples as they come out of its clip: round its loop, and at a rate that moves. */
#include "voice.h"

enum {
    LONGEST_WINDOW = BW_BLOCK * FASTEST_RATE + 2 * LONGEST_REACH + 4,
    HINT_FRAMES = 1 << 15,
    CACHE_LINE_SAMPLES = 16,
    /* A voice that leaves rate 1 loses its highest tones over so many frames. */
    NARROWING_FRAMES = 2 * BW_BLOCK
};

static int64_t end_of_clip(const Voice *voice) {
    return voice->loop_to ? voice->loop_to : voice->clip.frames;
}

static void copy_run(const float *restrict from, const BwClip *clip, int channels, ptrdiff_t count,
                     float *restrict left, float *restrict right) {
    if (clip->channels == 1) {
        memcpy(left, from, count * sizeof *left);
    } else if (channels == 1) {
        const float polarity = right_polarity(clip);
        for (ptrdiff_t i = 0; i < count; i++) {
            left[i] = (from[2 * i] + from[2 * i + 1] * polarity) / 2;
        }
    } else {
        for (ptrdiff_t i = 0; i < count; i++) {
            left[i] = from[2 * i];
            right[i] = from[2 * i + 1];
        }
    }
}

/* Some clip frames, which may lie before the clip, after it, or round its loop. */
static void copy_frames(const Voice *voice, const float *samples, int64_t frame, int count, int channels,
                        float *left, float *right) {
    const int64_t end = end_of_clip(voice);
    for (int64_t done = 0, run = 0; done < count; done += run, frame += run) {
        if (frame >= end && voice->loop_to) {
            frame = voice->loop_from + (frame - end) % (end - voice->loop_from);
        }
        run = frame >= end ? count - done : smaller(count - done, (frame < 0 ? 0 : end) - frame);
        if (frame < 0 || frame >= end) {
            memset(left + done, 0, run * sizeof *left);
            memset(right + done, 0, run * sizeof *right);
        } else {
            copy_run(samples + frame * voice->clip.channels, &voice->clip, channels, run, left + done,
                     right + done);
        }
    }
}

static float open_share_at(const Voice *voice, int64_t frame) {
    return clamped((float)(voice->left_rate_1 + NARROWING_FRAMES - frame) / NARROWING_FRAMES, 0, 1);
}

void voice_read(const Voice *voice, const Pass *pass, const float *samples, const Stretch *stretch,
                int channels, Stereo *into) {
    const int64_t whole = (int64_t)voice->position;
    const int first = stretch->first;
    if (voice->left_rate_1 == FRAME_LIMIT && voice->position == (double)whole) {
        copy_frames(voice, samples, whole, stretch->count, channels, into->sides[0] + first,
                    into->sides[1] + first);
        return;
    }
    const int64_t frame = pass->frame + first;
    const Reading reading = {first,
                             stretch->count,
                             (float)(voice->position - (double)whole),
                             {stretch->from.rate, stretch->to.rate},
                             {open_share_at(voice, frame), open_share_at(voice, frame + stretch->count)}};
    Blend blend;
    resampler_choose(pass->resampler, &reading, &blend);
    const int reach = blend.reach;
    const int frames = (int)((reading.rates[0] + reading.rates[1]) / 2 * reading.count) + 3;
    float copied[2][LONGEST_WINDOW];
    const float *sources[2] = {copied[0] + reach, copied[1] + reach};
    if (voice->clip.channels == 1 && whole >= reach && whole + frames + reach <= end_of_clip(voice)) {
        sources[0] = samples + whole;
    } else {
        copy_frames(voice, samples, whole - reach, frames + 2 * reach, channels, copied[0], copied[1]);
    }
    const int64_t next = (whole + frames + reach) * voice->clip.channels;
    const int64_t end =
        smaller(next + (int64_t)frames * voice->clip.channels, end_of_clip(voice) * voice->clip.channels);
    for (int64_t at = next; at < end; at += CACHE_LINE_SAMPLES) {
        __builtin_prefetch(samples + at); /* For the next block. */
    }
    resample(&blend, &reading, sources, channels, into);
    /* The kernel's ringing is cut at the clip's end, as it is before its start. */
    if (!voice->loop_to && whole + frames >= voice->clip.frames) {
        const double left =
            ((double)voice->clip.frames - voice->position) * 2 / (reading.rates[0] + reading.rates[1]);
        const int heard = (int)ceil(fmin(fmax(left, 0), reading.count));
        for (int channel = 0; channel < channels; channel++) {
            memset(into->sides[channel] + first + heard, 0, (reading.count - heard) * sizeof(float));
        }
    }
}

void voice_advance(Voice *voice, const Pass *pass, double clip_frames) {
    const int64_t before = (int64_t)voice->position;
    const double position = voice->position + clip_frames;
    voice->position = position < (double)FRAME_LIMIT ? position : (double)FRAME_LIMIT;
    /* It wraps late, so that the frames before the position are still the ones that were played. */
    const double past_the_end = voice->position - (double)(voice->loop_to + LONGEST_REACH);
    if (voice->loop_to && past_the_end >= 0) {
        voice->position = (double)(voice->loop_from + LONGEST_REACH) +
                          fmod(past_the_end, (double)(voice->loop_to - voice->loop_from));
    }
    if (before / HINT_FRAMES != (int64_t)voice->position / HINT_FRAMES) {
        regions_hint(pass->regions, &voice->clip, (int64_t)voice->position);
        if (voice->loop_to) {
            regions_hint(pass->regions, &voice->clip, voice->loop_from);
        }
    }
}
