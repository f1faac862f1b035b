#include "steady_voices.h"

enum { AT_ONCE = 4, CACHE_LINE_SAMPLES = 16 };

static inline __attribute__((always_inline)) void add_voices(Stereo *restrict bus, Stereo *restrict send,
                                                             const SteadyVoice *restrict voices, int count) {
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < BW_BLOCK; i++) {
            float dry = bus->sides[side][i];
            float wet = send->sides[side][i];
            for (int n = 0; n < count; n++) {
                const float sample = voices[n].samples[i] * voices[n].gains[side];
                dry += sample;
                wet += sample * voices[n].send;
            }
            bus->sides[side][i] = dry;
            send->sides[side][i] = wet;
        }
    }
}

static Stereo *bus_or(BwPlan *plan, int number, Stereo *unheard) {
    Stereo *bus = plan_bus(plan, number);
    if (!bus) {
        silence(unheard);
    }
    return bus ? bus : unheard;
}

void steady_mix(SteadyVoices *batch, const Pass *pass) {
    if (!batch->count) {
        return;
    }
    Stereo unheard[2];
    Stereo *bus = bus_or(pass->plan, batch->route.bus, &unheard[0]);
    Stereo *send = bus_or(pass->plan, batch->route.send_bus, &unheard[1]);
    int done = 0;
    for (; done + AT_ONCE <= batch->count; done += AT_ONCE) {
        add_voices(bus, send, &batch->voices[done], AT_ONCE);
    }
    for (; done < batch->count; done++) {
        add_voices(bus, send, &batch->voices[done], 1);
    }
    batch->count = 0;
}

static bool take_route(SteadyVoices *batch, const VoiceRoute *route, const Pass *pass) {
    float fader = 1;
    for (int i = 0; i < BW_FADERS && route->faders[i] != BW_NONE; i++) {
        const Signal signal = controls_read(pass->controls, route->faders[i]);
        if (signal.moving) {
            return false;
        }
        fader *= signal.steady;
    }
    steady_mix(batch, pass);
    batch->route = *route;
    batch->fader = fader;
    return true;
}

bool steady_take(SteadyVoices *batch, Voice *voice, const Pass *pass) {
    const int64_t at = (int64_t)voice->position;
    if (pass->frame < voice->steady_from || pass->frame + BW_BLOCK > voice->steady_until ||
        voice->mixed_until != pass->frame || at + BW_BLOCK >= voice->clip.frames || voice->is_over ||
        voice->ears || (voice->is_placed && pass->headphones > 0)) {
        return false;
    }
    const float *samples = regions_find(pass->regions, &voice->clip);
    const bool fits = batch->count && batch->count < STEADY_BATCH &&
                      memcmp(&batch->route, &voice->route, sizeof voice->route) == 0;
    if (!samples || !(fits || take_route(batch, &voice->route, pass))) {
        return false;
    }
    for (int line = CACHE_LINE_SAMPLES; line <= BW_BLOCK; line += CACHE_LINE_SAMPLES) {
        __builtin_prefetch(samples + at + BW_BLOCK + line); /* For the next block. */
    }
    batch->voices[batch->count++] = (SteadyVoice){
        samples + at, {batch->fader * voice->gains[0], batch->fader * voice->gains[1]}, voice->send};
    voice->was_mixed = true;
    voice->position += BW_BLOCK;
    voice->mixed_until += BW_BLOCK;
    return true;
}
