/* Stores waves, and fades and loops their ends. */
#include "apps/mixer/wave.h"

#include "base/fixed.h"
#include "platform/file.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { EDGES_PER_SECOND = 250 };
#define QUIET 0.002F

static _Noreturn void fail_to_spill(struct waves *waves) {
    pool_fail(waves->pool, STATUS_IO, "cannot keep a long sample in a temporary file: %s",
              strerror(errno ? errno : ENOSPC));
}

static int64_t resident_frames(const struct wave *wave) {
    return (int64_t)wave->pages.count * WAVE_PAGE_FRAMES;
}

static uint64_t spill_offset(const struct wave *wave, int64_t at) {
    return (uint64_t)(wave->spilled_at + at - resident_frames(wave)) * sizeof(float);
}

/* Returns a frame's address, and limits `*count` to the rest of its page. Returns NULL if the frame
 * is in the temporary file. */
static float *resident(const struct wave *wave, int64_t at, size_t *count) {
    if (at >= resident_frames(wave))
        return NULL;
    *count = (size_t)fixed_min((int64_t)*count, WAVE_PAGE_FRAMES - at % WAVE_PAGE_FRAMES);
    return wave->pages.items[at / WAVE_PAGE_FRAMES] + at % WAVE_PAGE_FRAMES;
}

void wave_read(struct waves *waves, const struct wave *wave, int64_t at, float *frames,
               size_t count) {
    for (size_t done = 0, part = 0; done < count; done += part, at += (int64_t)part) {
        part = count - done;
        const float *kept = resident(wave, at, &part);
        size_t size = part * sizeof *frames;
        size_t got = 0;
        if (kept)
            memcpy(frames + done, kept, size);
        else if (!file_read_at(stream_file(waves->spill), spill_offset(wave, at), frames + done,
                               size, &got) ||
                 got != size)
            fail_to_spill(waves);
    }
}

static void wave_write(struct waves *waves, struct wave *wave, int64_t at, const float *frames,
                       size_t count) {
    for (size_t done = 0, part = 0; done < count; done += part, at += (int64_t)part) {
        part = count - done;
        float *kept = resident(wave, at, &part);
        size_t size = part * sizeof *frames;
        errno = 0;
        if (kept)
            memcpy(kept, frames + done, size);
        else if (!file_write_at(stream_file(waves->spill), spill_offset(wave, at), frames + done,
                                size))
            fail_to_spill(waves);
    }
}

void wave_append(struct waves *waves, struct wave *wave, const float *frames, size_t count) {
    int64_t at = wave->frames;
    wave->frames += (int64_t)count;
    for (; resident_frames(wave) < wave->frames && waves->resident_pages < WAVES_RESIDENT_PAGES;
         waves->resident_pages++)
        VEC_PUSH(waves->pool, &wave->pages,
                 pool_alloc(waves->pool, WAVE_PAGE_FRAMES, sizeof(float)));
    if (wave->frames > resident_frames(wave)) {
        if (!waves->spill && !(waves->spill = stream_open_temporary()))
            fail_to_spill(waves);
        if (at <= resident_frames(wave))
            wave->spilled_at = waves->spilled_frames;
        waves->spilled_frames = wave->spilled_at + wave->frames - resident_frames(wave);
    }
    wave_write(waves, wave, at, frames, count);
}

/* A raised cosine from 0 to 1. */
static float eased(size_t step, size_t steps) {
    return (1 - cosf(MIX_PI * (float)step / (float)steps)) / 2;
}

void wave_fetch(struct waves *waves, const struct wave *wave, int64_t at, bool loop, float *frames,
                size_t count) {
    memset(frames, 0, count * sizeof *frames);
    for (int64_t done = fixed_max(-at, 0), part = 0; done < (int64_t)count; done += part) {
        int64_t from = loop ? (at + done) % wave->frames : at + done;
        part = fixed_min((int64_t)count - done, wave->frames - from);
        if (part <= 0)
            break;
        wave_read(waves, wave, from, frames + done, (size_t)part);
    }
}

void wave_close_loop(struct waves *waves, struct wave *wave, int64_t length, size_t overlap,
                     bool alike) {
    float *start = pool_alloc(waves->pool, 2 * overlap + 1, sizeof *start);
    float *after = start + overlap;
    wave_read(waves, wave, 0, start, overlap);
    wave_read(waves, wave, length, after, overlap);
    for (size_t i = 0; i < overlap; i++) {
        float share = eased(i, overlap);
        start[i] = alike
                       ? start[i] * share + after[i] * (1 - share)
                       : start[i] * sinf(share * MIX_PI / 2) + after[i] * cosf(share * MIX_PI / 2);
    }
    wave_write(waves, wave, 0, start, overlap);
    wave->frames = length;
    pool_free(waves->pool, start);
}

static void soften(struct waves *waves, struct wave *wave, bool end) {
    size_t count = (size_t)fixed_min(waves->rate / EDGES_PER_SECOND, wave->frames / 2);
    if (count < 2)
        return;
    int64_t at = end ? wave->frames - (int64_t)count : 0;
    float *edge = pool_alloc(waves->pool, count, sizeof *edge);
    wave_read(waves, wave, at, edge, count);
    /* An attack that rises from silence is intended, so it is kept. */
    if (end || fabsf(edge[0]) > QUIET)
        for (size_t i = 0; i < count; i++)
            edge[end ? count - 1 - i : i] *= eased(i, count);
    wave_write(waves, wave, at, edge, count);
    pool_free(waves->pool, edge);
}

void wave_soften_ends(struct waves *waves, struct wave *wave) {
    soften(waves, wave, false);
    soften(waves, wave, true);
}

void waves_close(struct waves *waves) {
    if (waves->spill)
        (void)fclose(waves->spill);
    waves->spill = NULL;
}
