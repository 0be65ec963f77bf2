/* libsndfile decodes, and libsamplerate converts, a chunk at a time. */
#include "apps/mixer/sample.h"

#include "base/fixed.h"

#include <errno.h>
#include <math.h>
#include <samplerate.h>
#include <sndfile.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 4096, SEAM = 64, OVERLAPS_A_SECOND = 20, LEAST_RATE = 1000, MOST_RATE = 768000 };
/* The quicker converter is as clean, but passes 80% of the band where the other passes 90%. */
enum { LONG_S = 20 };
/* A file of floating point may hold anything. */
#define LOUDEST 16.F

struct loading {
    struct waves *waves;
    const struct sample_def *def;
    struct wave *wave;
    SNDFILE *file;
    SF_INFO info;
    SRC_STATE *converter; /* NULL if the rates are the same */
    int64_t frames;       /* of the file, so far */
    float first[CHUNK], last[SEAM];
    size_t first_count;
    struct error fault;
};

static enum status refuse(const char *path, const char *why, struct error *error) {
    size_t length = strlen(why);
    length -= length && why[length - 1] == '.';
    return error_set(error, STATUS_BAD_INPUT, "%s: %.*s", path, (int)length, why);
}

static enum status open_sample(const char *path, SNDFILE **file, SF_INFO *info,
                               struct error *error) {
    struct stat about;
    if (stat(path, &about) || access(path, R_OK))
        return refuse(path, strerror(errno), error);
    if (!S_ISREG(about.st_mode))
        return refuse(path, "it is not a file", error);
    *info = (SF_INFO){0};
    if (!(*file = sf_open(path, SFM_READ, info)))
        return refuse(path, sf_strerror(NULL), error);
    if (info->frames > 0 && info->samplerate >= LEAST_RATE && info->samplerate <= MOST_RATE)
        return STATUS_OK;
    sf_close(*file);
    return refuse(path, info->frames > 0 ? "its rate is not from 1 to 768 kHz" : "it is empty",
                  error);
}

enum status sample_check(const char *path, struct error *error) {
    SNDFILE *file = NULL;
    SF_INFO info;
    enum status status = open_sample(path, &file, &info, error);
    if (!status)
        sf_close(file);
    return status;
}

static double ratio_of(const struct loading *loading) {
    return (double)loading->waves->rate / loading->info.samplerate;
}

static void convert(struct loading *loading, const float *frames, size_t count, bool last) {
    if (!loading->converter) {
        wave_append(loading->waves, loading->wave, frames, count);
        return;
    }
    float out[CHUNK];
    SRC_DATA data = {.data_in = frames,
                     .data_out = out,
                     .input_frames = (long)count,
                     .output_frames = CHUNK,
                     .end_of_input = last,
                     .src_ratio = ratio_of(loading)};
    do {
        int failure = src_process(loading->converter, &data);
        if (failure) {
            refuse(loading->def->path, src_strerror(failure), &loading->fault);
            return;
        }
        wave_append(loading->waves, loading->wave, out, (size_t)data.output_frames_gen);
        data.data_in += data.input_frames_used;
        data.input_frames -= data.input_frames_used;
    } while (data.input_frames || data.output_frames_gen);
}

static void fold(const struct loading *loading, const float *in, float *out, size_t count) {
    size_t channels = (size_t)loading->info.channels;
    size_t first = loading->def->side == SIDE_RIGHT && channels > 1;
    size_t step = loading->def->side == SIDE_BOTH ? 1 : 2;
    size_t used = (channels - first + step - 1) / step;
    for (size_t i = 0; i < count; i++, in += channels) {
        float sum = 0;
        for (size_t channel = first; channel < channels; channel += step)
            sum += in[channel];
        out[i] = isfinite(sum) ? fminf(fmaxf(sum / (float)used, -LOUDEST), LOUDEST) : 0;
    }
}

static void keep_ends(struct loading *loading, const float *frames, size_t count) {
    if (!loading->frames) {
        memcpy(loading->first, frames, count * sizeof *frames);
        loading->first_count = count;
    }
    size_t fresh = count < SEAM ? count : SEAM;
    memmove(loading->last, loading->last + fresh, (SEAM - fresh) * sizeof *frames);
    memcpy(loading->last + SEAM - fresh, frames + count - fresh, fresh * sizeof *frames);
    loading->frames += (int64_t)count;
}

/* Whether the wave bends no more from its end to its start than it does on either side. */
static bool is_seamless(const struct loading *loading) {
    float joined[2 * SEAM];
    memcpy(joined, loading->last, sizeof loading->last);
    memcpy(joined + SEAM, loading->first, sizeof loading->last);
    float beside = 0;
    float across = 0;
    for (size_t i = 1; i + 1 < COUNT_OF(joined); i++) {
        float *most = i == SEAM - 1 || i == SEAM ? &across : &beside;
        *most = fmaxf(*most, fabsf(joined[i - 1] - 2 * joined[i] + joined[i + 1]));
    }
    return across <= 2 * beside;
}

/* A loop that its author made seamless keeps its length. Any other overlaps itself. */
static void finish(struct loading *loading) {
    struct waves *waves = loading->waves;
    struct wave *wave = loading->wave;
    bool seamless = loading->def->loop && is_seamless(loading);
    convert(loading, loading->first, seamless ? loading->first_count : 0, true);
    int64_t length = llround((double)loading->frames * ratio_of(loading));
    int64_t overlap = waves->rate / OVERLAPS_A_SECOND;
    if (!wave->frames || !length) {
        refuse(loading->def->path, "it is empty", &loading->fault);
    } else if (!loading->def->loop) {
        wave_soften_ends(waves, wave);
    } else if (seamless && wave->frames > length) {
        overlap = fixed_min(overlap, (wave->frames - length) / 2);
        wave_close_loop(waves, wave, length, (size_t)overlap, true);
    } else {
        overlap = fixed_min(overlap, wave->frames / 3);
        wave_close_loop(waves, wave, wave->frames - overlap, (size_t)overlap, false);
    }
}

static void load(void *context) {
    struct loading *loading = context;
    struct pool *pool = loading->waves->pool;
    float *in = pool_alloc(pool, CHUNK * (size_t)loading->info.channels, sizeof *in);
    float folded[CHUNK];
    while (!loading->fault.status && loading->wave->frames < loading->def->most_frames) {
        sf_count_t count = sf_readf_float(loading->file, in, CHUNK);
        if (sf_error(loading->file))
            refuse(loading->def->path, sf_strerror(loading->file), &loading->fault);
        if (count <= 0)
            break;
        fold(loading, in, folded, (size_t)count);
        keep_ends(loading, folded, (size_t)count);
        convert(loading, folded, (size_t)count, false);
    }
    pool_free(pool, in);
    if (!loading->fault.status)
        finish(loading);
}

enum status sample_load(struct waves *waves, const struct sample_def *def, struct wave *wave,
                        struct error *error) {
    struct loading loading = {.waves = waves, .def = def, .wave = wave};
    if (open_sample(def->path, &loading.file, &loading.info, error))
        return error->status;
    int failure = 0;
    bool is_long = loading.info.frames >= (sf_count_t)LONG_S * loading.info.samplerate;
    if (loading.info.samplerate != waves->rate)
        loading.converter =
            src_new(is_long ? SRC_SINC_FASTEST : SRC_SINC_MEDIUM_QUALITY, 1, &failure);
    enum status status =
        failure ? error_no_memory(error) : pool_run(waves->pool, load, &loading, error);
    src_delete(loading.converter);
    sf_close(loading.file);
    if (status)
        pool_fail_with(waves->pool, error);
    *error = loading.fault;
    return error->status;
}
