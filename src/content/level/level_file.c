/* Baked level files: a magic number, a byte for the version, the encoded level, and then the XXH3
 * of all that, least significant byte first. */
#include "content/level/level_file.h"

#include "base/text.h"
#include "platform/file.h"

#include <string.h>

enum { BAKED_VERSION = 1, CHECKSUM_SIZE = 8, BAKED_FILE_LIMIT = 256 << 20 };

/* As in PNG: no text file begins with 0x89, and the CRLF reveals a conversion of line ends. */
static const char magic[] = "\x89troupe-level\r\n";

enum { MAGIC_SIZE = sizeof magic - 1, RECOGNISED_SIZE = 4 };

static void find_checksum(const uint8_t *data, size_t size, uint8_t checksum[CHECKSUM_SIZE]) {
    uint64_t hash = hash_bytes(0, data, size);
    for (size_t i = 0; i < CHECKSUM_SIZE; i++)
        checksum[i] = (uint8_t)(hash >> 8 * i);
}

void level_file_bake(const struct level *level, struct bytes *out) {
    size_t start = out->size;
    bytes_append(out, magic, MAGIC_SIZE);
    bytes_append(out, &(uint8_t){BAKED_VERSION}, 1);
    level_encode(level, out);
    if (out->failed)
        return;
    uint8_t checksum[CHECKSUM_SIZE];
    find_checksum(out->data + start, out->size - start, checksum);
    bytes_append(out, checksum, CHECKSUM_SIZE);
}

static bool is_whole(struct span file) {
    if (file.size <= MAGIC_SIZE + CHECKSUM_SIZE)
        return false;
    uint8_t checksum[CHECKSUM_SIZE];
    find_checksum(file.data, file.size - CHECKSUM_SIZE, checksum);
    return memcmp(checksum, file.data + file.size - CHECKSUM_SIZE, CHECKSUM_SIZE) == 0;
}

static enum status decode_baked(const char *path, struct span file, struct level **level,
                                struct error *error) {
    if (is_whole(file) && file.data[MAGIC_SIZE] > BAKED_VERSION)
        return error_set(error, STATUS_NEWER,
                         "%s was baked by a newer release; use that, or bake it again", path);
    enum status status = STATUS_DAMAGED;
    if (is_whole(file))
        status = level_decode(
            (struct span){file.data + MAGIC_SIZE + 1, file.size - MAGIC_SIZE - 1 - CHECKSUM_SIZE},
            level, error);
    if (status == STATUS_DAMAGED)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a baked level that is truncated or damaged; bake it again", path);
    return status;
}

enum status level_file_read(const char *path, struct level **level, struct bytes *text,
                            struct error *error) {
    struct bytes raw = {0};
    *level = NULL;
    enum status status = file_read(path, BAKED_FILE_LIMIT, &raw, error);
    if (status == STATUS_OK && raw.size >= RECOGNISED_SIZE &&
        memcmp(raw.data, magic, RECOGNISED_SIZE) == 0)
        status = decode_baked(path, bytes_span(&raw), level, error);
    else if (status == STATUS_OK && raw.size > LEVEL_FILE_LIMIT)
        status = error_set(error, STATUS_BAD_INPUT, "%s is larger than the limit of %d MiB", path,
                           LEVEL_FILE_LIMIT >> 20);
    else if (status == STATUS_OK)
        status = text_clean(path, bytes_span(&raw), text, error);
    bytes_release(&raw);
    return status;
}
