/* Binaural sound: what a voice's two ears hear of it. Each ear has a short filter, and then a delay.
 *
 * A voice's place is a point in a ball round the listener. On its surface the ears hear the head's measured
 * response for that direction, and towards its centre that fades to no change at all. The place follows the
 * voice at a bounded speed, so a jump, a fly-by and the switch to headphones all move the delays too slowly
 * to click or to comb. The delays glide on every frame. The filters are crossfaded after each degree or so,
 * since running two of them all the time would cost half as much again.
 */
#ifndef BEATWELL_EARS_H
#define BEATWELL_EARS_H

#include "checkpoint.h"

enum { MOST_EARS = 8192 };

typedef struct Head Head;
typedef struct Ears Ears;

/* Builder. NULL if there is no memory, or the spec is out of range. */
Head *head_new(const BwHeadSpec *spec, int sample_rate);
void head_free(Head *head);
/* Keeps all that a render may change. */
void head_keep(Checkpoint *checkpoint, Head *head);

/* The rest is for the audio thread. */

/* How long the ears go on sounding after their input. */
int head_tail_frames(const Head *head);
/* Ears that begin at that place, or NULL if all are in use. */
Ears *ears_take(Head *head, const float place[3]);
/* Silent ears that are at the same point of the same motion, or NULL. */
Ears *ears_take_like(Head *head, Ears *others);
void ears_give_back(Head *head, Ears *ears);
/* They move in segments of a few blocks. After each they need a place to head for. */
bool ears_want_a_place(const Ears *ears);
/* False once they rest at the centre, and change nothing. */
bool ears_head_for(const Head *head, Ears *ears, const float place[3]);
/* Call it once in each block, before ears_run. */
void ears_begin_block(const Head *head, Ears *ears);
/* How far from the centre they are on that frame of the block, from 0 to 1. */
float ears_focus(const Ears *ears, int frame);
/* Turns that part of the block's first `channels` sides into the sound at each ear. What it writes outside
 * the part has no meaning. */
void ears_run(const Head *head, Ears *ears, Stereo *audio, int channels, int first, int count);

#endif
