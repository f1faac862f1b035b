/* The quick way to mix most blocks of most voices: a whole one of a mono clip, at its own rate and a steady
 * gain. It must round exactly as voice_mix does, since which of the two runs can depend on how early an op
 * was sent. Audio thread only.
 */
#ifndef BEATWELL_STEADY_VOICES_H
#define BEATWELL_STEADY_VOICES_H

#include "voice.h"

enum { STEADY_BATCH = 16 };

typedef struct {
    const float *samples;
    float gains[2];
    float send;
} SteadyVoice;

/* Voices in a row that share a route. Adding several at once spares most of the buses' reads and writes. */
typedef struct {
    VoiceRoute route;
    float fader;
    int count;
    SteadyVoice voices[STEADY_BATCH];
} SteadyVoices;

/* Takes this pass's block of a voice, or returns false if it is not steady. */
bool steady_take(SteadyVoices *batch, Voice *voice, const Pass *pass);
/* Adds what was taken to its buses. Call it before any other voice is mixed, to keep their order. */
void steady_mix(SteadyVoices *batch, const Pass *pass);

#endif
