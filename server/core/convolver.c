/* The smallest partitions begin at the response's first frame, and are convolved in the block that fills
 * them. Each larger size begins one partition into the response, so its result is due only after its input is
 * whole. Its older products are summed a few at a time before that, so that no block bears
 * them all.
 *
 * The largest size waits for memory, not for arithmetic. So in each turn it takes only one band of the bins
 * through its older partitions, but for several sums ahead, which all read the same spectra.
 */
#include "convolver.h"

#include "fft.h"
#include "platform.h"

#include <stdlib.h>

enum { STAGES = 3, GROWTH = 8, BATCH = 4, MOST_BANDS = BATCH, LONGEST_RESPONSE = 1 << 23 };

/* A spectrum holds the left side's bins and then the right's. */
typedef struct {
    Bins *spectrum;
    bool has_band[MOST_BANDS]; /* Else that band holds stale values. */
} Sum;

typedef struct {
    Fft fft;
    int bands; /* There are as many sums. */
    int band;  /* That of this turn. */
    int partitions;
    int newest;       /* The slot of `history` that is being filled. Older ones follow it, round the ring. */
    int batches_left; /* Of partitions, in this turn. The batch with the newest input comes last. */
    bool has_output;  /* Else `output` holds stale values. */
    bool *is_heard;   /* For each slot. Silent ones are never read. */
    Bins *response;
    Bins *history;
    Sum sums[MOST_BANDS]; /* For the end of this turn, and of the next ones. */
    Bins *output;         /* `re` is due now, and `im` overlaps the next partition. */
    bool has_overlap;
} Stage;

struct BwConvolver {
    Stage stages[STAGES];
    int stage_count;
    int64_t blocks; /* Since it woke. */
    int64_t tail_blocks;
    int64_t blocks_left;
};

static size_t spectrum_bins(const Stage *stage) { return 2 * (size_t)stage->fft.size; }

static int batches_of(const Stage *stage) { return (stage->partitions + BATCH - 1) / BATCH; }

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
    stage->bands = frames == BW_BLOCK * GROWTH * GROWTH ? MOST_BANDS : 1;
    stage->is_heard = calloc(stage->partitions, sizeof(bool));
    stage->response =
        resident_alloc((2 * (size_t)stage->partitions + stage->bands + 1) * bins * sizeof(Bins));
    if (!stage->is_heard || !stage->response) {
        return false;
    }
    stage->history = stage->response + stage->partitions * bins;
    stage->output = stage->history + stage->partitions * bins;
    for (int i = 0; i < stage->bands; i++) {
        stage->sums[i].spectrum = stage->output + (1 + i) * bins;
    }
    for (int64_t i = 0; i < 2 * count; i++) {
        const int64_t frame = i / 2 % frames;
        Bins *side = stage->response + i / 2 / frames * bins + i % 2 * stage->fft.size;
        side[frame / LANES].re[frame % LANES] = response[i] / (float)frames;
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
        for (Sum *sum = stage->sums; sum < stage->sums + stage->bands; sum++) {
            *sum = (Sum){.spectrum = sum->spectrum};
        }
        stage->newest = stage->band = 0;
        stage->batches_left = batches_of(stage);
        stage->has_output = stage->has_overlap = false;
    }
    convolver->blocks = convolver->blocks_left = 0;
}

void convolver_keep(Checkpoint *checkpoint, BwConvolver *convolver) {
    keep(checkpoint, convolver, sizeof *convolver);
    for (int i = 0; i < convolver->stage_count; i++) {
        const Stage *stage = &convolver->stages[i];
        keep(checkpoint, stage->is_heard, stage->partitions * sizeof(bool));
        if (convolver->blocks_left) { /* The sums and `output` lie after the history. */
            keep(checkpoint, stage->history,
                 (stage->partitions + stage->bands + 1) * spectrum_bins(stage) * sizeof(Bins));
        }
    }
}

bool convolver_is_ringing(const BwConvolver *convolver) { return convolver->blocks_left > 0; }

INLINE void add_products(Bins *sum, bool has_sum, size_t bins, const Bins **a, const Bins **b, int count) {
    for (size_t i = 0; i < bins; i++) {
        Lanes re = has_sum ? sum[i].re : (Lanes){0};
        Lanes im = has_sum ? sum[i].im : (Lanes){0};
        for (int n = 0; n < count; n++) {
            re += a[n][i].re * b[n][i].re - a[n][i].im * b[n][i].im;
            im += a[n][i].re * b[n][i].im + a[n][i].im * b[n][i].re;
        }
        sum[i].re = re;
        sum[i].im = im;
    }
}

/* Adds a batch of the response's partitions, each times the input from that long before, to one band of the
 * sum that is due so many turns ahead. */
static void multiply(Stage *stage, int batch, int band, int ahead) {
    const size_t bins = spectrum_bins(stage);
    const size_t band_bins = stage->bands > 1 ? bins / MOST_BANDS : bins;
    const Bins *a[BATCH];
    const Bins *b[BATCH];
    int count = 0;
    for (int partition = batch * BATCH; partition < smaller((batch + 1L) * BATCH, stage->partitions);
         partition++) {
        int slot = stage->newest + partition - ahead;
        slot -= slot < stage->partitions ? 0 : stage->partitions;
        if (stage->is_heard[slot]) {
            a[count] = stage->response + partition * bins + band * band_bins;
            b[count++] = stage->history + slot * bins + band * band_bins;
        }
    }
    Bins *into = stage->sums[ahead].spectrum + band * band_bins;
    bool *has_sum = &stage->sums[ahead].has_band[band];
    if (count == BATCH) {
        add_products(into, *has_sum, band_bins, a, b, BATCH); /* A known count lets the compiler unroll it. */
    } else if (count) {
        add_products(into, *has_sum, band_bins, a, b, count);
    }
    *has_sum |= count > 0;
}

static void multiply_an_older_batch(Stage *stage) {
    stage->batches_left--;
    for (int ahead = 0; ahead < stage->bands; ahead++) {
        multiply(stage, stage->batches_left, stage->band, ahead);
    }
}

/* Adds the newest batch, and turns this turn's sum into samples. False if they are known to be silent. */
static bool finish_sum(Stage *stage) {
    const Sum *sum = stage->sums;
    const size_t band_bins = spectrum_bins(stage) / stage->bands;
    bool has_any = false;
    for (int band = 0; band < stage->bands; band++) {
        multiply(stage, 0, band, 0);
        has_any |= sum->has_band[band];
    }
    for (int band = 0; (has_any || stage->has_overlap) && band < stage->bands; band++) {
        if (!sum->has_band[band]) {
            memset(sum->spectrum + band * band_bins, 0, band_bins * sizeof(Bins));
        }
    }
    if (has_any) {
        fft_inverse(&stage->fft, sum->spectrum);
        fft_inverse(&stage->fft, sum->spectrum + stage->fft.size);
    }
    return has_any;
}

static void take_input(Stage *stage, const Stereo *audio, ptrdiff_t block) {
    Bins *spectrum = stage->history + stage->newest * spectrum_bins(stage);
    if (!stage->is_heard[stage->newest]) {
        memset(spectrum, 0, spectrum_bins(stage) * sizeof *spectrum);
        stage->is_heard[stage->newest] = true;
    }
    for (ptrdiff_t side = 0; side < 2; side++) {
        for (ptrdiff_t i = 0; i < BLOCK_LANES; i++) {
            spectrum[side * stage->fft.size + block * BLOCK_LANES + i].re =
                ((const Lanes *)audio->sides[side])[i];
        }
    }
}

static void add_output(const Stage *stage, Stereo *audio, ptrdiff_t block) {
    for (ptrdiff_t side = 0; stage->has_output && side < 2; side++) {
        for (ptrdiff_t i = 0; i < BLOCK_LANES; i++) {
            ((Lanes *)audio->sides[side])[i] +=
                stage->output[side * stage->fft.size + block * BLOCK_LANES + i].re;
        }
    }
}

static void end_partition(Stage *stage) {
    const size_t bins = spectrum_bins(stage);
    if (stage->is_heard[stage->newest]) {
        transform(stage, stage->history + stage->newest * bins);
    }
    const bool has_sum = finish_sum(stage);
    Bins *result = stage->sums[0].spectrum;
    for (size_t i = 0; stage->has_overlap && i < bins; i++) {
        result[i].re += stage->output[i].im;
    }
    for (int i = 1; i < stage->bands; i++) {
        stage->sums[i - 1] = stage->sums[i];
    }
    stage->sums[stage->bands - 1] = (Sum){.spectrum = stage->output};
    stage->band = stage->band + 1 < stage->bands ? stage->band + 1 : 0;
    stage->output = result;
    stage->has_output = has_sum || stage->has_overlap;
    stage->has_overlap = has_sum;
    stage->batches_left = batches_of(stage);
    stage->newest = (stage->newest + stage->partitions - 1) % stage->partitions;
    stage->is_heard[stage->newest] = false;
}

bool convolver_run(BwConvolver *convolver, Stereo *audio, bool is_fed) {
    const Stereo input = *audio;
    silence(audio);
    if (is_fed) {
        convolver->blocks_left = convolver->tail_blocks;
    }
    for (int i = 0; i < convolver->stage_count; i++) {
        Stage *stage = &convolver->stages[i];
        const int blocks = stage->fft.size / BLOCK_LANES;
        const int block = (int)(convolver->blocks & (blocks - 1));
        if (is_fed) {
            take_input(stage, &input, block);
        }
        if (i > 0) {
            add_output(stage, audio, block);
        }
        while (stage->batches_left > 1 + (batches_of(stage) - 1) * (blocks - 1 - block) / blocks) {
            multiply_an_older_batch(stage);
        }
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
