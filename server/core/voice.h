/* One clip being played. Audio thread only; nothing here allocates or blocks. */
#ifndef BEATWELL_VOICE_H
#define BEATWELL_VOICE_H

#include "controls.h"
#include "ears.h"
#include "low_pass.h"
#include "plan.h"
#include "regions.h"
#include "resampler.h"

typedef struct {
    int32_t bus;
    int32_t send_bus;
    int32_t faders[BW_FADERS];
} VoiceRoute;

typedef struct {
    BwClip clip;
    double position;
    int64_t mixed_until;
    int64_t steady_from; /* Between these frames it may be mixed as a steady voice. */
    int64_t steady_until;
    float gains[2];   /* Of `shape`, for each side. */
    float send;       /* That of `shape`, in the cache lines that a steady voice reads. */
    VoiceRoute route; /* It has no send bus while nothing is sent. */
    bool is_over;
    bool is_placed; /* It has a direction, and is narrower than its clip. */
    bool was_mixed;
    Ears *ears; /* Only under headphones. */

    bool has_begun;
    bool was_late;
    int64_t id;
    int64_t start;
    int32_t send_bus;
    int64_t left_rate_1; /* The frame from which its rate has not been 1, or FRAME_LIMIT. */
    int64_t ears_frame;  /* The last block in which its ears were moved. */
    int64_t rung_frames; /* Since its input ended. */
    int64_t loop_from;
    int64_t loop_to;
    BwClip longer; /* Takes the place of `clip` once it is ready. It has no frames if there is none. */
    BwShape shape; /* What `move` ends on. */
    BwShape shape_before;
    BwFade move;
    int64_t reached_frame; /* The shape and gains on this frame are kept, as the next stretch begins there. */
    BwShape reached_shape;
    float reached_gains[2];
    BwFade fade_in;
    BwFade release;
    BwFade cut;
    float level; /* What earlier cuts had left when the present one began. */
    LowPass filter;
} Voice;

/* What a voice reads and adds to, for the block that starts on `frame`. */
typedef struct {
    int64_t frame;
    int sample_rate;
    BwPlan *plan;
    Controls *controls;
    Regions *regions;
    BwShared *shared;
    const Resampler *resampler;
    Head *head;
    float headphones; /* From 0 to 1. It is 0 while there is no head. */
} Pass;

/* The part of a block in which a voice sounds, and its shape at each end. */
typedef struct {
    int first;
    int count;
    BwShape from;
    BwShape to;
} Stretch;

/* A release of one frame is where the next recording takes over. It ends the voice's input, like the end of
 * its clip, and the low-pass and the ears ring on. The two voices then add up to one unbroken sound. */
static inline bool ends_at_a_join(const Voice *voice) { return voice->release.frames == 1; }

bool is_well_formed_shape(const BwShape *shape);
bool is_well_formed_fade(const BwFade *fade);
/* False if the op is malformed. */
bool voice_init(Voice *voice, const BwOp *op);
void voice_release(Voice *voice, const BwRelease *release);
/* Applies a BW_CUT, BW_UNCUT or BW_MOVE. For a move, it must first be mixed up to `fade.frame`. */
void voice_change(Voice *voice, BwOpKind kind, BwFade fade, const BwShape *shape);
/* Adds it to its buses, up to that frame of the block. It catches up in silence if blocks were skipped. */
void voice_mix(Voice *voice, const Pass *pass, int64_t until);

/* A voice that begins at the join and the place of another takes up the other's glide to that place. */
void voice_go_on_from(Voice *voice, Voice *before, const Pass *pass);
void voice_drop_ears(Voice *voice, Head *head);

/* For the files that make up a voice. */
static inline float right_polarity(const BwClip *clip) { return clip->is_opposed ? -1 : 1; }
void voice_find_shape(const Voice *voice, int64_t frame, BwShape *shape);
void voice_find_gains(const Voice *voice, const BwShape *shape, float pan, float gains[2]);
float fade_out_at(BwFade fade, int64_t frame);
void voice_find_steady_frames(Voice *voice);
/* Fills the stretch of so many sides. One side of a stereo clip is its two mixed down. */
void voice_read(const Voice *voice, const Pass *pass, const float *samples, const Stretch *stretch,
                int channels, Stereo *into);
void voice_advance(Voice *voice, const Pass *pass, double clip_frames);

#endif
