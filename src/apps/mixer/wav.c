/* libsndfile writes through callbacks, so that the errno of the first failure can be reported. */
#include "apps/mixer/wav.h"

#include "platform/file.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static void check(struct wav *wav, bool done) {
    if (!done && !wav->failure)
        wav->failure = errno ? errno : EIO;
}

static sf_count_t size_of(void *context) {
    return ((struct wav *)context)->size;
}

static sf_count_t tell(void *context) {
    return ((struct wav *)context)->at;
}

static sf_count_t seek(sf_count_t offset, int whence, void *context) {
    struct wav *wav = context;
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? wav->at : wav->size;
    check(wav, stream_seek(wav->stream, offset, SEEK_SET));
    return wav->at = offset;
}

static sf_count_t put(const void *data, sf_count_t size, void *context) {
    struct wav *wav = context;
    check(wav, fwrite(data, 1, (size_t)size, wav->stream) == (size_t)size);
    wav->at += size;
    wav->size = wav->at > wav->size ? wav->at : wav->size;
    return size;
}

static enum status verdict(const struct wav *wav, struct error *error) {
    if (!wav->failure)
        return STATUS_OK;
    return error_set(error, STATUS_IO, "%s: cannot write it: %s", wav->name,
                     strerror(wav->failure));
}

enum status wav_open(struct wav *wav, int rate, struct error *error) {
    SF_VIRTUAL_IO io = {.get_filelen = size_of, .seek = seek, .write = put, .tell = tell};
    SF_INFO info = {.samplerate = rate, .channels = 2, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    wav->file = sf_open_virtual(&io, SFM_WRITE, &info, wav);
    check(wav, wav->file);
    return verdict(wav, error);
}

enum status wav_write(struct wav *wav, const struct stereo *frames, size_t count,
                      struct error *error) {
    short whole[2 * MIX_BLOCK];
    for (size_t i = 0; i < count; i++) {
        whole[2 * i] = (short)lrintf(frames[i].left * INT16_MAX);
        whole[2 * i + 1] = (short)lrintf(frames[i].right * INT16_MAX);
    }
    check(wav, sf_writef_short(wav->file, whole, (sf_count_t)count) == (sf_count_t)count);
    return verdict(wav, error);
}

enum status wav_close(struct wav *wav, enum status status, struct error *error) {
    if (wav->file)
        check(wav, !sf_close(wav->file));
    wav->file = NULL;
    check(wav, !fflush(wav->stream));
    return verdict(wav, error) ? error->status : status;
}
