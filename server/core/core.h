/* The audio thread's core. It knows numbered voices, buses and controls, and no names, beats or games.
 *
 * "Audio thread" means whichever one thread calls bw_render or runs a stream. "Builder" means any one other
 * thread, or the same one between renders. Python reads this file too, so it holds declarations only.
 */
#ifndef BEATWELL_CORE_H
#define BEATWELL_CORE_H

#include <stddef.h>
#include <stdint.h>

enum {
    BW_BLOCK = 64, /* Frames made at a time. Blocks start on multiples of this. */
    BW_NONE = -1,  /* In place of a bus, control, node, channel or meter. */
    BW_FADERS = 6,
    BW_VOICES = 32768,
    BW_CONTROLS = 32768,
    BW_BUSES = 4096,
    BW_NODES = 4096,
    BW_METERS = 4096,
    BW_REGIONS = 4096,
    BW_CHANNELS = 256,
    BW_OP_RING = 16384,
    BW_REPORT_RING = 8192,
    BW_LIMITER_RING = 4096,
    BW_LONGEST_CLEAR = 256, /* Frames of fade after a BW_CLEAR. */
    BW_PLAN_FADE = 512      /* Frames in which one plan takes over from another. */
};

/* ---- Ops ---- */

typedef enum {
    BW_START,   /* A new voice. Ids only go up. */
    BW_RELEASE, /* Moves a voice's release, and gives it a longer clip that begins with the same samples. */
    BW_CUT,     /* Fades a voice out for good, or cancels it if it has not begun. */
    BW_UNCUT,   /* Takes back a cut, on its own frame. */
    BW_MOVE,    /* Ramps a voice's shape. */
    BW_RAMP,    /* Moves a control, in place of its ramps from this frame on. */
    BW_DROP_RAMPS, /* Cancels a control's ramps from this frame on. */
    BW_FORGET,     /* Makes a control as new, at once, so that its number can be used again. */
    BW_CLEAR       /* Ends every tail, and every voice with an id below this op's. */
} BwOpKind;

typedef enum {
    BW_LINEAR,
    BW_GLIDE,  /* Even in octaves. */
    BW_FOLLOW, /* Closes on its target exponentially, over 14 time constants. */
    BW_DIP     /* Reaches its target after `attack` frames, and ends at 1. */
} BwCurve;

typedef struct {
    int32_t region;
    int16_t channels;   /* 1, or 2 interleaved. */
    int16_t is_opposed; /* Its sides would cancel, so the right is inverted where they are mixed down. */
    int64_t offset;     /* In samples, from the start of the region. */
    int64_t frames;
    int64_t ready; /* The offset of a word that bw_publish sets once the samples are written, or BW_NONE. */
} BwClip;

typedef struct {
    double rate; /* Clip frames for each frame. */
    float gain;
    float pan;
    float cutoff_hz; /* From 20 kHz up, there is no low-pass. */
    float send;      /* The gain from the voice to its `send_bus`. In a move, below 0 leaves it as it is. */
    float width;     /* 1 leaves a sound as it is, and 0 makes it a mono point. */
    /* Where it is, from the listener: to the right, ahead and up. Only a placed voice has one, of any length.
     */
    float direction[3];
} BwShape;

typedef struct {
    int64_t frame;
    int64_t frames; /* 0 for none. */
} BwFade;

typedef struct {
    BwClip clip;
    BwFade release;
    BwShape shape;
    double position; /* In clip frames, on the op's frame. */
    int64_t loop_from;
    int64_t loop_to; /* 0 for no loop. */
    int32_t bus;
    int32_t send_bus;
    int32_t faders[BW_FADERS]; /* Controls that it is multiplied by, up to the first BW_NONE. */
    int64_t layer;             /* 0 or 1. Voices of one frame are summed in order of layer, then of id. */
} BwStart;

typedef struct {
    BwClip clip;
    BwFade release;
} BwRelease;

typedef struct {
    double from;
    double to;
    int32_t curve;
    int32_t attack;
} BwRamp;

typedef struct {
    int64_t kind;
    int64_t id; /* Of the voice or control. */
    int64_t frame;
    int64_t frames; /* The length of its fade or ramp. */
    union {
        BwStart start;
        BwRelease release;
        BwShape move;
        BwRamp ramp;
    } as;
} BwOp;

/* ---- What the conductor and the core share ---- */

enum { BW_FROM_DAC = 1, BW_DROPOUT = 2, BW_NEW_STREAM = 4, BW_SOUNDED = 8 };

/* One callback of a stream. Times are seconds on the clock of Python's time.perf_counter. */
typedef struct {
    int64_t frame;
    int32_t frames;
    int32_t flags;
    double called_at;
    double heard_at;
    double busy_seconds;
} BwReport;

typedef struct {
    uint64_t ops_written;
    uint64_t ops_read;
    uint64_t reports_written;
    uint64_t reports_read;
    int64_t next_callback_frame; /* The first that a stream's next callback gives out. */
    int64_t voices;
    int64_t late;    /* Ops and clips that missed their frame. */
    int64_t refused; /* Ops that were malformed or found no room, and blocks that were not finite. */
    int64_t limited; /* Blocks that a limiter turned down, since a BW_CLEAR with no fade. */
    float limiter_gains[BW_LIMITER_RING]; /* The least in each block, at its number modulo the length. */
    float meters[BW_METERS];              /* Peaks. Whoever reads one sets it back to 0. */
    BwOp ops[BW_OP_RING];
    BwReport reports[BW_REPORT_RING];
} BwShared;

/* These are for the conductor, which may be in another process. None of them waits. */
/* Takes ops that lie end to end, each only as long as its kind needs. The core gets them together.
 * Returns how many of the bytes found no room in the ring. */
size_t bw_send_ops(BwShared *shared, const void *ops, size_t bytes);
int bw_send(BwShared *shared, const void *ops, size_t bytes); /* The same. 0 unless all found room. */
int bw_read_reports(BwShared *shared, BwReport *into, int most);
void bw_publish(float *word, int ready);

/* ---- Processors. The builder makes them, and frees them once no plan that it handed over has them. ---- */

typedef struct {
    void *address;
    size_t bytes;
} BwSpan;

/* One object of the synth library, and the function that makes its next block. */
typedef struct {
    void (*compute)(void *object);
    void *object;
} BwStep;

/* A graph of the synth library, which reads lanes of BW_BLOCK samples and fills the two of `output`. */
typedef struct {
    const BwStep *steps;
    int64_t step_count;
    const float *output[2];
    int64_t tail_frames; /* It sleeps once its input and output have been silent for this long. */
    const BwSpan *state; /* Copied now, and copied back whenever the chain starts afresh. */
    int32_t state_count;
    int32_t reset_callback_count;
    void *(*call)(void *callback); /* Called then too, for each reset callback: they empty delay lines. */
    void *const *reset_callbacks;
    const BwSpan *delay_lines; /* For bw_preview to put back. They must last as long as the chain. */
    int64_t delay_line_count;
} BwChainSpec;

typedef struct BwChain BwChain;
typedef struct BwConvolver BwConvolver;

BwChain *bw_chain_new(const BwChainSpec *spec);
void bw_chain_free(BwChain *chain);
BwConvolver *bw_convolver_new(const float *stereo_response, int64_t frames);
void bw_convolver_free(BwConvolver *convolver);

/* ---- Plans: the routing, which the builder hands over whole ---- */

/* A stereo sum. It is processed, metered, and handed on along its edges to later nodes. */
typedef struct {
    BwChain *chain;
    BwConvolver *convolver;
    int32_t bus;     /* The number by which voices reach it. */
    int32_t gate;    /* A control. The chain of a node with one runs exactly while that is above 0. */
    int32_t retired; /* Its gate closes once the plan has faded in. */
    int32_t meter;
    int32_t channels[2];
    int32_t volume; /* A control that has scaled all that reaches it. Below 1, the limiter allows for it. */
    int32_t first_edge;
    int32_t edge_count;
    int32_t first_feed;
    int32_t feed_count;
} BwNode;

typedef struct {
    int32_t target;
    int32_t gain; /* Controls. */
    int32_t pan;
    int32_t fade;       /* 1 fades in with the plan, and -1 out. */
    int32_t only_wakes; /* It carries no sound: the target's chain listens to this node. */
} BwEdge;

/* Fills one lane of a chain, from a control or else from one side of this or an earlier node. */
typedef struct {
    float *lane;
    int32_t control;
    int32_t node;
    int32_t side;
} BwFeed;

typedef enum { BW_TIMES, BW_BLEND, BW_BLEND_OCTAVES } BwTermKind;

/* A blend moves a value towards `target`, by control × scale + offset, kept within 0 to 1. */
typedef struct {
    int32_t kind;
    int32_t control;
    float scale;
    float offset;
    float target;
} BwTerm;

/* A bound on how fast a control's value moves while it is being heard. */
typedef enum {
    BW_UNBOUNDED,
    BW_SHARE,    /* From 0 to 1, for a crossfade. */
    BW_FREQUENCY /* For a filter, which clicks or thumps if it is swept too fast. */
} BwSlew;

/* Terms that are applied, in order, to a control's own value. The old ones fade out with the plan. */
typedef struct {
    int32_t control;
    int32_t first_term;
    int32_t term_count;
    int32_t first_old_term; /* BW_NONE if they are the same. */
    int32_t old_term_count;
    int32_t slew;
} BwFormula;

typedef struct {
    const BwNode *nodes;
    const BwEdge *edges;
    const BwFeed *feeds;
    const BwFormula *formulas;
    const BwTerm *terms;
    int32_t node_count;
    int32_t edge_count;
    int32_t feed_count;
    int32_t formula_count;
    int32_t term_count;
    int32_t headphones;      /* A control. At 1, placed voices are heard through the head. */
    float true_peak_ceiling; /* With 0, the limiters only keep the samples within full scale. */
} BwPlanSpec;

typedef struct BwPlan BwPlan;

BwPlan *bw_plan_new(const BwPlanSpec *spec); /* A copy, or NULL if any index in it is wrong. */
void bw_plan_free(BwPlan *plan);

/* ---- The core ---- */

/* The synth library's global lock. It is taken at most once for each render, and only if a chain is awake. */
typedef struct {
    int (*acquire)(void);
    void (*release)(int token);
    void *(*release_but_stay_known)(void); /* Once for each thread, so that acquiring never allocates. */
    int32_t is_only_for_resets;            /* Chains run without it, while the builder leaves them alone. */
} BwLock;

typedef struct {
    int32_t sample_rate;
    int32_t channels;         /* An even number. */
    int32_t limited_channels; /* The first so many pass a limiter for each pair. The rest are taps. */
    BwLock lock;
    BwShared *shared;
} BwSettings;

typedef struct {
    const float *samples;
    int64_t count;
} BwRegion;

enum {
    BW_HEAD_RINGS = 19,     /* Evenly, from straight below to straight above. */
    BW_HEAD_AZIMUTHS = 73,  /* Evenly and clockwise, from ahead to ahead again. */
    BW_EAR_LEAST_DELAY = 3, /* A shorter delay is read between frames less exactly. */
    BW_EAR_TAP_GROUP = 32
};

/* What the left ear hears from each azimuth of each ring. The right ear is its mirror image. */
typedef struct {
    const float *responses;
    const float *delays; /* In frames. */
    int32_t taps;        /* Of a response: a multiple of BW_EAR_TAP_GROUP. */
} BwHeadSpec;

typedef struct BwCore BwCore;

BwCore *bw_core_new(const BwSettings *settings); /* NULL if a setting is out of range. */
void bw_core_free(BwCore *core);
int bw_has_wide_vectors(void);
int bw_delay_frames(int sample_rate); /* The limiter's look-ahead. The first frame given out is minus this. */

/* Builder. Copies it, unless the core has a head already. 0 if it is out of range. */
int bw_set_head(BwCore *core, const BwHeadSpec *spec);
/* Builder. The plan or region that is replaced may be freed once bw_renders_ended has passed the result. */
int64_t bw_offer_plan(BwCore *core, BwPlan *plan);
int64_t bw_set_region(BwCore *core, int number, const BwRegion *region);
int64_t bw_renders_ended(const BwCore *core);
/* Builder. Reads the pages that voices will soon reach, so that the audio thread does not wait for a disk. */
void bw_touch_ahead(BwCore *core);
void bw_touch(const BwRegion *region, int64_t offset);

/* Audio thread. These do not allocate, and wait for nothing but the lock. */
int bw_render(BwCore *core, float *interleaved, int64_t frames); /* 0 if all of it is known to be silent. */
void bw_skip(BwCore *core, int64_t blocks);
/* Only without a stream, since it allocates. Renders as bw_render does, and then puts all back as it was, so
 * that ops may still come for those frames. 0 if there was no memory. */
int bw_preview(BwCore *core, float *interleaved, int64_t frames);

/* ---- Streams: what paces the core in real time ---- */

typedef struct {
    BwCore *core;
    float *history; /* Gets every channel, at frame modulo `history_frames`. */
    int64_t history_frames;
    int32_t buffer_frames;
    int32_t device_channels; /* With 1, the first pair is mixed down. */
    int32_t trusts_dac_time;
    int32_t infers_underflow; /* For a host that never flags one, but whose DAC time is what it has queued. */
    int32_t asks_for_priority; /* For a host whose thread is an ordinary one. */
    int32_t usable_channels;   /* Unless it is 0, the device's channels past so many are silent. */
    int32_t is_new;   /* Set it before a stream starts. The sound then jumps ahead to `next_heard_at`. */
    int32_t stopping; /* Ends bw_stand_in. */
    double latency_seconds; /* For a device that gives no DAC time. */
    double mixer_seconds;   /* What the system's mixer adds, which the DAC time leaves out. */
    double next_heard_at;   /* 0 if nothing has played yet. */
} BwStream;

/* PortAudio's PaStreamCallbackTimeInfo. */
typedef struct {
    double adc;
    double now;
    double dac;
} BwDeviceTimes;

/* A PaStreamCallback, whose user data is a BwStream. */
int bw_device_callback(const void *input, void *output, unsigned long frames, const BwDeviceTimes *times,
                       unsigned long status, void *stream);
/* Plays into nothing, at the pace of the monotonic clock, until `stopping` is set. */
void bw_stand_in(BwStream *stream);

#endif
