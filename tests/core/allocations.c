/* Preloaded into a Python on glibc. It runs a stream's device callback on a thread that Python did not make,
 * as PortAudio does, and counts that thread's allocations and the Python frames that it evaluates. */
#include "../../server/core/core.h"

#include <pthread.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are glibc's and Python's
 * names. */
typedef void *Evaluator(void *thread, void *frame, int throwing);
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);
__attribute__((weak)) Evaluator _PyEval_EvalFrameDefault;
__attribute__((weak)) void _PyInterpreterState_SetEvalFrameFunc(void *interpreter, Evaluator *evaluator);
__attribute__((weak)) void *PyInterpreterState_Main(void);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct {
    int (*callback)(const void *, void *, unsigned long, const BwDeviceTimes *, unsigned long, void *);
    BwStream *stream;
    long buffers;
    long allocations;
    long frames;
} Watch;

static _Thread_local Watch *watch;

static void count_allocation(void) {
    if (watch) {
        watch->allocations++;
    }
}

void *malloc(size_t bytes) { return count_allocation(), __libc_malloc(bytes); }
void *calloc(size_t count, size_t bytes) { return count_allocation(), __libc_calloc(count, bytes); }
void *realloc(void *memory, size_t bytes) { return count_allocation(), __libc_realloc(memory, bytes); }

static void *evaluate(void *thread, void *frame, int throwing) {
    if (watch) {
        watch->frames++;
    }
    return _PyEval_EvalFrameDefault(thread, frame, throwing);
}

/* The first buffers are not counted, as the thread makes itself known to Python in them. */
static void *play(void *argument) {
    Watch *own = argument;
    float output[2 * 256];
    for (long buffer = 0; buffer < own->buffers; buffer++) {
        watch = buffer < 4 ? NULL : own;
        own->stream->next_heard_at = 0;
        own->callback(NULL, output, 256, &(BwDeviceTimes){0}, 0, own->stream);
    }
    watch = NULL;
    return NULL;
}

void play_watched(Watch *own) {
    _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Main(), evaluate);
    pthread_t thread;
    pthread_create(&thread, NULL, play, own);
    pthread_join(thread, NULL);
}
