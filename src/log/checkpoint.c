/* The search for a checkpoint. A crash can cut a log anywhere, so nothing at its end can be relied
 * on to point to one. The search looks for the bytes that begin a checkpoint's frame, and the
 * frame's checksum, which is seeded by its offset, confirms the find. From a good frame it jumps
 * straight to the previous checkpoint. */
#include "log/checkpoint.h"

#include "log/frame.h"

#include <zstd.h>
#include <zstd_errors.h>

enum { WINDOW_SIZE = 64 << 10 };

struct finder {
    struct checkpoint_search search;
    struct bytes window; /* the source's bytes from `window_offset` */
    uint64_t window_offset;
    struct bytes frame;
    struct error failure; /* any but damage */
};

/* Replaces the buffer's content. It is short where the source is cut or damaged. */
static void read_into(struct finder *finder, struct bytes *buffer, uint64_t offset, size_t size) {
    const struct log_source *source = finder->search.source;
    struct error error;
    size_t got = 0;
    buffer->size = 0;
    if (offset >= source->size)
        return;
    size = source->size - offset < size ? (size_t)(source->size - offset) : size;
    uint8_t *data = bytes_reserve(buffer, size);
    if (!data)
        error_no_memory(&finder->failure);
    else if (!source->read(source->context, offset, data, size, &got, &error))
        buffer->size = got;
    else if (error.status != STATUS_DAMAGED)
        finder->failure = error;
}

/* Moves `*offset` back to the nearest lower place where a checkpoint's frame seems to begin. */
static bool find_head(struct finder *finder, uint64_t *offset) {
    uint64_t first = finder->search.first_offset;
    while (*offset > first && !finder->failure.status) {
        if (*offset <= finder->window_offset || *offset - finder->window_offset > WINDOW_SIZE) {
            size_t size = *offset - first < WINDOW_SIZE ? (size_t)(*offset - first) : WINDOW_SIZE;
            finder->window_offset = *offset - size;
            read_into(finder, &finder->window, finder->window_offset, size + FRAME_PIECE_LEAD_SIZE);
        }
        const struct bytes *window = &finder->window;
        for (size_t i = (size_t)(*offset - finder->window_offset); i-- > 0;)
            if (window->data && i + FRAME_PIECE_LEAD_SIZE <= window->size &&
                window->data[i] == (uint8_t)FRAME_CHECKPOINT &&
                frame_begins_piece(window->data + i, finder->window_offset + i)) {
                *offset = finder->window_offset + i;
                return true;
            }
        *offset = finder->window_offset;
    }
    return false;
}

/* Reads the piece at `offset` into `frame`. Returns whether it is intact and ends by `bound`. */
static bool read_piece(struct finder *finder, uint64_t offset, uint64_t bound,
                       struct frame_piece *piece) {
    struct bytes *frame = &finder->frame;
    read_into(finder, frame, offset, FRAME_HEAD_SIZE);
    if (frame->size != FRAME_HEAD_SIZE)
        return false;
    uint64_t size = FRAME_HEAD_SIZE + frame_number(frame->data + FRAME_WORD_SIZE, FRAME_WORD_SIZE);
    if (size > LOG_FRAME_LIMIT || offset + size > bound)
        return false;
    read_into(finder, frame, offset, (size_t)size);
    return frame_get_piece(bytes_span(frame), finder->search.key, offset, piece);
}

static bool inflate(struct finder *finder, struct span compressed, size_t size,
                    struct bytes *state) {
    uint8_t *room = bytes_reserve(state, size + 1);
    size_t got = room ? ZSTD_decompress(room, size, compressed.data, compressed.size) : 0;
    if (!room || ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation)
        error_no_memory(&finder->failure);
    if (!room || got != size)
        return false;
    state->size += size;
    return true;
}

/* Appends the state of the checkpoint that `found` is a piece of, if it is whole before `bound`. */
static bool read_state(struct finder *finder, const struct frame_piece *found, uint64_t bound,
                       struct bytes *state) {
    size_t before = state->size;
    uint64_t offset = found->start;
    uint64_t left = found->state_size;
    do {
        struct frame_piece piece;
        size_t size = left < LOG_FRAME_CONTENT_LIMIT ? (size_t)left : LOG_FRAME_CONTENT_LIMIT;
        if (!read_piece(finder, offset, bound, &piece) || piece.start != found->start ||
            !inflate(finder, piece.compressed, size, state)) {
            state->size = before;
            return false;
        }
        offset += finder->frame.size;
        left -= size;
    } while (left);
    return true;
}

static bool is_wanted(const struct checkpoint_search *search, const struct frame_piece *piece) {
    int64_t ticks = (int64_t)piece->ticks;
    return ticks >= search->least_ticks && ticks <= search->most_ticks &&
           piece->cut_offset >= search->first_offset;
}

enum status checkpoint_find(struct checkpoint_search search, struct log_place *cut,
                            struct bytes *state, struct error *error) {
    struct finder finder = {.search = search, .window_offset = search.source->size};
    /* Frames do not overlap. Holding to that reads each byte only a few times, whatever they are.
     */
    uint64_t bound = search.source->size;
    *cut = (struct log_place){0};
    for (uint64_t offset = bound; find_head(&finder, &offset);) {
        struct frame_piece piece;
        if (!read_piece(&finder, offset, bound, &piece)) {
            bound = offset;
            continue;
        }
        if (is_wanted(&search, &piece) &&
            read_state(&finder, &piece, offset + finder.frame.size, state)) {
            *cut = (struct log_place){piece.cut_offset, piece.cut_skip, (int64_t)piece.ticks};
            break;
        }
        bound = piece.start;
        offset = piece.previous + 1;
    }
    bytes_release(&finder.window);
    bytes_release(&finder.frame);
    return finder.failure.status ? error_copy(error, &finder.failure) : STATUS_OK;
}
