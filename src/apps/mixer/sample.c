/* Loads a sample in chunks: libsndfile decodes it, and libsamplerate resamples it. */
#include "apps/mixer/bank.h"

#include "platform/file.h"

#include <errno.h>
#include <math.h>
#include <samplerate.h>
#include <sndfile.h>
#include <string.h>

enum { CHUNK = 4096, SEAM = 64, OVERLAPS_PER_SECOND = 20, LEAST_RATE = 1000, MOST_RATE = 768000 };
/* Longer samples use the faster resampler, which is as clean but passes 80% of the band, not
 * 90%. */
enum { LONG_S = 20 };
/* A floating-point file may hold any value, so samples are clamped. */
#define LOUDEST 16.F

struct sample_loader {
    struct waves *waves;
    const struct sample_def *def;
    struct wave *wave;
    SNDFILE *file;
    SF_INFO info;
    SRC_STATE *converter; /* NULL if the rates are the same */
    int64_t frames;       /* frames read from the file so far */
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
    struct file_info about = file_inspect(path);
    if (about.kind == FILE_MISSING || !file_is_readable(path))
        return refuse(path, strerror(errno), error);
    if (about.kind != FILE_PLAIN)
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

static double ratio_of(const struct sample_loader *loader) {
    return (double)loader->waves->rate / loader->info.samplerate;
}

static void convert(struct sample_loader *loader, const float *frames, size_t count, bool last) {
    if (!loader->converter) {
        wave_append(loader->waves, loader->wave, frames, count);
        return;
    }
    float out[CHUNK];
    SRC_DATA data = {.data_in = frames,
                     .data_out = out,
                     .input_frames = (long)count,
                     .output_frames = CHUNK,
                     .end_of_input = last,
                     .src_ratio = ratio_of(loader)};
    do {
        int failure = src_process(loader->converter, &data);
        if (failure) {
            refuse(loader->def->path, src_strerror(failure), &loader->fault);
            return;
        }
        wave_append(loader->waves, loader->wave, out, (size_t)data.output_frames_gen);
        data.data_in += data.input_frames_used;
        data.input_frames -= data.input_frames_used;
    } while (data.input_frames || data.output_frames_gen);
}

static void downmix(const struct sample_loader *loader, const float *in, float *out, size_t count) {
    size_t channels = (size_t)loader->info.channels;
    size_t first = loader->def->side == SIDE_RIGHT && channels > 1;
    size_t step = loader->def->side == SIDE_BOTH ? 1 : 2;
    size_t used = (channels - first + step - 1) / step;
    for (size_t i = 0; i < count; i++, in += channels) {
        float sum = 0;
        for (size_t channel = first; channel < channels; channel += step)
            sum += in[channel];
        out[i] = isfinite(sum) ? fminf(fmaxf(sum / (float)used, -LOUDEST), LOUDEST) : 0;
    }
}

static void keep_ends(struct sample_loader *loader, const float *frames, size_t count) {
    if (!loader->frames) {
        memcpy(loader->first, frames, count * sizeof *frames);
        loader->first_count = count;
    }
    size_t fresh = count < SEAM ? count : SEAM;
    memmove(loader->last, loader->last + fresh, (SEAM - fresh) * sizeof *frames);
    memcpy(loader->last + SEAM - fresh, frames + count - fresh, fresh * sizeof *frames);
    loader->frames += (int64_t)count;
}

/* Returns whether the jump from the wave's end to its start is about as smooth as the samples
 * around it. */
static bool is_seamless(const struct sample_loader *loader) {
    float joined[2 * SEAM];
    memcpy(joined, loader->last, sizeof loader->last);
    memcpy(joined + SEAM, loader->first, sizeof loader->last);
    float beside = 0;
    float across = 0;
    for (size_t i = 1; i + 1 < COUNT_OF(joined); i++) {
        float *most = i == SEAM - 1 || i == SEAM ? &across : &beside;
        *most = fmaxf(*most, fabsf(joined[i - 1] - 2 * joined[i] + joined[i + 1]));
    }
    return across <= 2 * beside;
}

/* Finishes the wave's ends. A loop that its author made seamless keeps its length. Any other loop
 * is crossfaded with itself. */
static void finish(struct sample_loader *loader) {
    struct waves *waves = loader->waves;
    struct wave *wave = loader->wave;
    bool seamless = loader->def->loop && is_seamless(loader);
    convert(loader, loader->first, seamless ? loader->first_count : 0, true);
    int64_t length = llround((double)loader->frames * ratio_of(loader));
    int64_t overlap = waves->rate / OVERLAPS_PER_SECOND;
    if (!wave->frames || !length) {
        refuse(loader->def->path, "it is empty", &loader->fault);
    } else if (!loader->def->loop) {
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
    struct sample_loader *loader = context;
    struct pool *pool = loader->waves->pool;
    float *in = pool_alloc(pool, CHUNK * (size_t)loader->info.channels, sizeof *in);
    float mono[CHUNK];
    while (!loader->fault.status && loader->wave->frames < loader->def->most_frames) {
        sf_count_t count = sf_readf_float(loader->file, in, CHUNK);
        if (sf_error(loader->file))
            refuse(loader->def->path, sf_strerror(loader->file), &loader->fault);
        if (count <= 0)
            break;
        downmix(loader, in, mono, (size_t)count);
        keep_ends(loader, mono, (size_t)count);
        convert(loader, mono, (size_t)count, false);
    }
    pool_free(pool, in);
    if (!loader->fault.status)
        finish(loader);
}

enum status sample_load(struct waves *waves, const struct sample_def *def, struct wave *wave,
                        struct error *error) {
    struct sample_loader loader = {.waves = waves, .def = def, .wave = wave};
    if (open_sample(def->path, &loader.file, &loader.info, error))
        return error->status;
    int failure = 0;
    bool is_long = loader.info.frames >= (sf_count_t)LONG_S * loader.info.samplerate;
    if (loader.info.samplerate != waves->rate)
        loader.converter =
            src_new(is_long ? SRC_SINC_FASTEST : SRC_SINC_MEDIUM_QUALITY, 1, &failure);
    enum status status =
        failure ? error_no_memory(error) : pool_run(waves->pool, load, &loader, error);
    src_delete(loader.converter);
    sf_close(loader.file);
    if (status)
        pool_fail_with(waves->pool, error);
    *error = loader.fault;
    return error->status;
}
