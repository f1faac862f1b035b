/* The smallest partitions begin at the response's first frame, and are convolved in the block that fills
 * them. Each larger size begins one partition into the response, so its result is due only after its input is
 * whole. All but its newest product are summed a little in each block before that, so that no block bears
 * them all.
 *
 * A long response and its history outgrow the processor's cache, and reading them costs more than
 * multiplying. So the far partitions are summed for a group of outputs at once, a slice of their bins at a
 * time.
 */
#include "convolver.h"

#include "fft.h"
#include "platform.h"

#include <stdlib.h>

enum { STAGES = 3, GROWTH = 8, BLOCK_BINS = BW_BLOCK / FFT_LANES, LONGEST_RESPONSE = 1 << 23 };
enum { GROUP = 4, NEAR = 2 * GROUP, SLICE_BINS = 64 };

/* A spectrum holds the left side's bins and then the right's. */
typedef struct {
    Fft fft;
    int partitions;
    int newest;      /* The slot of `history` that is being filled. Older ones follow it, round the ring. */
    int summed;      /* Partitions from 1 up to this one are in `sum`. */
    bool has_sum;    /* Else `sum` holds stale values. */
    bool has_output; /* Else `output` does. */
    bool *is_heard;  /* For each slot. Silent ones are never read. */
    Bins *response;
    Bins *history;
    Bins *sum;
    Bins *output; /* `re` is due now, and `im` overlaps the next partition. */
    bool has_overlap;
    Bins *far[2]; /* What the partitions from NEAR on add to each output of this group, and of the next. */
    bool has_far[2];
    int in_group; /* Which of this group's outputs `sum` is for. */
} Stage;

struct BwConvolver {
    Stage stages[STAGES];
    int stage_count;
    int64_t blocks; /* Since it woke. */
    int64_t tail_blocks;
    int64_t blocks_left;
};

static size_t spectrum_bins(const Stage *stage) { return 2 * (size_t)stage->fft.size; }

static void transform(const Stage *stage, Bins *spectrum) {
    fft_forward(&stage->fft, spectrum);
    fft_forward(&stage->fft, spectrum + stage->fft.size);
}

static bool stage_init(Stage *stage, int frames, const float *response, int64_t count) {
    stage->partitions = (int)((count + frames - 1) / frames);
    if (!fft_init(&stage->fft, frames)) {
        return false;
    }
    const size_t bins = spectrum_bins(stage);
    stage->is_heard = calloc(stage->partitions, sizeof(bool));
    const size_t far_bins = stage->partitions > NEAR ? GROUP * bins : 0;
    stage->response =
        resident_alloc(((2 * (size_t)stage->partitions + 2) * bins + 2 * far_bins) * sizeof(Bins));
    if (!stage->is_heard || !stage->response) {
        return false;
    }
    stage->history = stage->response + stage->partitions * bins;
    stage->sum = stage->history + stage->partitions * bins;
    stage->output = stage->sum + bins;
    stage->far[0] = stage->output + bins;
    stage->far[1] = stage->far[0] + far_bins;
    for (int64_t i = 0; i < 2 * count; i++) {
        const int64_t frame = i / 2 % frames;
        Bins *side = stage->response + i / 2 / frames * bins + i % 2 * stage->fft.size;
        side[frame / FFT_LANES].re[frame % FFT_LANES] = response[i] / (float)frames;
    }
    for (int partition = 0; partition < stage->partitions; partition++) {
        transform(stage, stage->response + partition * bins);
    }
    return true;
}

BwConvolver *bw_convolver_new(const float *stereo_response, int64_t frames) {
    if (!is_within(frames, 1, LONGEST_RESPONSE) || !is_sane(peak_of(stereo_response, 2 * (int)frames))) {
        return NULL;
    }
    BwConvolver *convolver = calloc(1, sizeof *convolver);
    if (!convolver) {
        return NULL;
    }
    int64_t first = 0;
    for (int size = BW_BLOCK; first < frames; size *= GROWTH) {
        Stage *stage = &convolver->stages[convolver->stage_count++];
        const int64_t end =
            convolver->stage_count == STAGES ? frames : smaller(frames, (int64_t)size * GROWTH);
        if (!stage_init(stage, size, stereo_response + 2 * first, end - first)) {
            bw_convolver_free(convolver);
            return NULL;
        }
        first = end;
    }
    convolver->tail_blocks = frames / BW_BLOCK + 2;
    convolver_clear(convolver);
    return convolver;
}

void bw_convolver_free(BwConvolver *convolver) {
    for (int i = 0; convolver && i < convolver->stage_count; i++) {
        fft_free(&convolver->stages[i].fft);
        free(convolver->stages[i].is_heard);
        resident_free(convolver->stages[i].response);
    }
    free(convolver);
}

void convolver_clear(BwConvolver *convolver) {
    for (int i = 0; i < convolver->stage_count; i++) {
        Stage *stage = &convolver->stages[i];
        memset(stage->is_heard, 0, stage->partitions * sizeof(bool));
        stage->newest = stage->summed = stage->in_group = 0;
        stage->has_sum = stage->has_output = stage->has_overlap = stage->has_far[0] = stage->has_far[1] =
            false;
    }
    convolver->blocks = convolver->blocks_left = 0;
}

bool convolver_is_ringing(const BwConvolver *convolver) { return convolver->blocks_left > 0; }

static void add_product(Bins *restrict sum, const Bins *restrict a, const Bins *restrict b, size_t bins) {
    for (size_t i = 0; i < bins; i++) {
        sum[i].re += a[i].re * b[i].re - a[i].im * b[i].im;
        sum[i].im += a[i].re * b[i].im + a[i].im * b[i].re;
    }
}

/* Adds one partition of the response, times the input from that many partitions ago, to the sum. */
static void multiply(Stage *stage, int partition) {
    const int slot = (stage->newest + partition) % stage->partitions;
    if (!stage->is_heard[slot]) {
        return;
    }
    const size_t bins = spectrum_bins(stage);
    if (!stage->has_sum) {
        memset(stage->sum, 0, bins * sizeof(Bins));
        stage->has_sum = true;
    }
    add_product(stage->sum, stage->response + partition * bins, stage->history + slot * bins, bins);
}

/* Sums one slice for each output of the next group. All the input that they need came before this group. */
static void multiply_far(Stage *stage, size_t first_bin) {
    const size_t bins = spectrum_bins(stage);
    for (int output = 0; output < GROUP; output++) {
        memset(stage->far[1] + output * bins + first_bin, 0, SLICE_BINS * sizeof(Bins));
    }
    for (int partition = NEAR; partition < stage->partitions; partition++) {
        for (int output = 0; output < GROUP; output++) {
            const int slot =
                (stage->newest + stage->in_group + partition - GROUP - output) % stage->partitions;
            if (stage->is_heard[slot]) {
                stage->has_far[1] = true;
                add_product(stage->far[1] + output * bins + first_bin,
                            stage->response + partition * bins + first_bin,
                            stage->history + slot * bins + first_bin, SLICE_BINS);
            }
        }
    }
}

static void begin_sum(Stage *stage) {
    stage->in_group = (stage->in_group + 1) % GROUP;
    if (stage->in_group == 0) {
        Bins *spent = stage->far[0];
        stage->far[0] = stage->far[1];
        stage->far[1] = spent;
        stage->has_far[0] = stage->has_far[1];
        stage->has_far[1] = false;
    }
    stage->summed = 0;
    stage->has_sum = stage->has_far[0];
    if (stage->has_sum) {
        const size_t bins = spectrum_bins(stage);
        memcpy(stage->sum, stage->far[0] + stage->in_group * bins, bins * sizeof(Bins));
    }
}

/* One block's share of the products that do not need the newest input. */
static void multiply_ahead(Stage *stage, int block, int blocks) {
    for (const int due = ((int)smaller(stage->partitions, NEAR) - 1) * (block + 1) / blocks;
         stage->summed < due;) {
        multiply(stage, ++stage->summed);
    }
    const size_t first_bin = (size_t)(stage->in_group * blocks + block) * (2 * BLOCK_BINS / GROUP);
    if (stage->partitions > NEAR && first_bin % SLICE_BINS == 0) {
        multiply_far(stage, first_bin);
    }
}

static void take_input(Stage *stage, const Stereo *audio, ptrdiff_t block) {
    Bins *spectrum = stage->history + stage->newest * spectrum_bins(stage);
    if (!stage->is_heard[stage->newest]) {
        memset(spectrum, 0, spectrum_bins(stage) * sizeof *spectrum);
        stage->is_heard[stage->newest] = true;
    }
    for (ptrdiff_t side = 0; side < 2; side++) {
        for (ptrdiff_t i = 0; i < BLOCK_BINS; i++) {
            spectrum[side * stage->fft.size + block * BLOCK_BINS + i].re =
                ((const Lanes *)audio->sides[side])[i];
        }
    }
}

static void add_output(const Stage *stage, Stereo *audio, ptrdiff_t block) {
    for (ptrdiff_t side = 0; stage->has_output && side < 2; side++) {
        for (ptrdiff_t i = 0; i < BLOCK_BINS; i++) {
            ((Lanes *)audio->sides[side])[i] +=
                stage->output[side * stage->fft.size + block * BLOCK_BINS + i].re;
        }
    }
}

static void end_partition(Stage *stage) {
    const size_t bins = spectrum_bins(stage);
    if (stage->is_heard[stage->newest]) {
        transform(stage, stage->history + stage->newest * bins);
    }
    multiply(stage, 0);
    Bins *result = stage->sum;
    if (stage->has_sum) {
        fft_inverse(&stage->fft, result);
        fft_inverse(&stage->fft, result + stage->fft.size);
    } else if (stage->has_overlap) {
        memset(result, 0, bins * sizeof *result);
    }
    for (size_t i = 0; stage->has_overlap && i < bins; i++) {
        result[i].re += stage->output[i].im;
    }
    stage->sum = stage->output;
    stage->output = result;
    stage->has_output = stage->has_sum || stage->has_overlap;
    stage->has_overlap = stage->has_sum;
    begin_sum(stage);
    stage->newest = (stage->newest + stage->partitions - 1) % stage->partitions;
    stage->is_heard[stage->newest] = false;
}

bool convolver_run(BwConvolver *convolver, Stereo *audio, bool is_fed) {
    const Stereo input = *audio;
    *audio = (Stereo){0};
    if (is_fed) {
        convolver->blocks_left = convolver->tail_blocks;
    }
    for (int i = 0; i < convolver->stage_count; i++) {
        Stage *stage = &convolver->stages[i];
        const int blocks = stage->fft.size / BLOCK_BINS;
        const int block = (int)(convolver->blocks & (blocks - 1));
        if (is_fed) {
            take_input(stage, &input, block);
        }
        if (i > 0) {
            add_output(stage, audio, block);
        }
        multiply_ahead(stage, block, blocks);
        if (block == blocks - 1) {
            end_partition(stage);
        }
        if (i == 0) {
            add_output(stage, audio, block);
        }
    }
    /* The transforms leave a faint noise all through the block, which must not come before the first sound.
     */
    for (int i = 0; !convolver->blocks && i < BW_BLOCK && !input.sides[0][i] && !input.sides[1][i]; i++) {
        audio->sides[0][i] = audio->sides[1][i] = 0;
    }
    convolver->blocks++;
    if (--convolver->blocks_left <= 0) {
        convolver_clear(convolver);
    }
    return convolver_is_ringing(convolver);
}
