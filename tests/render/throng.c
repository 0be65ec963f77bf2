/* Lays crowds out, and follows their cues. */
#include "render/throng.h"

#include "runtime/session.h"

#include <math.h>
#include <string.h>

enum { BLOCK_SIDE = 5, BLOCK = BLOCK_SIDE * BLOCK_SIDE, LONGEST_SESSION_S = 3600 };
static const double middle = THRONG_SIDE / 2.0, storey_m = 1.8;

struct throng throng_ring(int count, double radius_m) {
    struct throng throng = {.count = count};
    for (int i = 0; i < count; i++) {
        double x = radius_m * cos(2 * M_PI * i / count);
        double z = radius_m * sin(2 * M_PI * i / count);
        throng.from[i] = (struct spot){.x = middle + x, .z = middle + z};
        throng.to[i] = (struct spot){.x = middle - x, .z = middle - z};
    }
    return throng;
}

struct throng throng_blocks(double spacing_m, bool head_on) {
    struct throng throng = {.count = 2 * BLOCK};
    for (int i = 0; i < BLOCK; i++) {
        int rank = i / BLOCK_SIDE - BLOCK_SIDE / 2;
        int file = i % BLOCK_SIDE - BLOCK_SIDE / 2;
        struct spot from = {.x = middle - 8 + rank * spacing_m, .z = middle + file * spacing_m};
        struct spot to = {.x = from.x + 16, .z = from.z};
        throng.from[i] = from;
        throng.to[i] = to;
        throng.from[BLOCK + i] = head_on ? to : (struct spot){.x = from.z, .z = from.x};
        throng.to[BLOCK + i] = head_on ? from : (struct spot){.x = to.z, .z = to.x};
    }
    return throng;
}

struct throng throng_doorway(int width_m, double spacing_m) {
    struct throng throng = throng_blocks(spacing_m, true);
    throng.doorway_m = width_m;
    return throng;
}

bool throng_is_floor(const void *throng, int column, int row) {
    int width = ((const struct throng *)throng)->doorway_m;
    int first = THRONG_WALL - width / 2;
    return column >= 0 && row >= 0 && column < THRONG_SIDE && row < THRONG_SIDE &&
           (!width || column != THRONG_WALL || (row >= first && row < first + width));
}

void throng_write(const struct throng *throng, struct bytes *text) {
    bytes_append_text(text, throng->doorway_m ? "level:\n  text: |\n" : "");
    for (int row = 0; throng->doorway_m && row < THRONG_SIDE; row++) {
        bytes_append_text(text, "    ");
        for (int column = 0; column < THRONG_SIDE; column++)
            bytes_append_text(text, throng_is_floor(throng, column, row) ? "." : "#");
        bytes_append_text(text, "\n");
    }
    bytes_append_text(text, "avoidance: true\nactors:\n");
    for (int i = 0; i < throng->count; i++)
        bytes_printf(text, "  w%d: {at: [%.3f, %.3f]}\n", i, throng->from[i].x, throng->from[i].z);
    bytes_append_text(text, "script:\n");
    for (int i = 0; i < throng->count; i++)
        bytes_printf(text, "  - {route: w%d, to: [%.3f, %.3f]}\n", i, throng->to[i].x,
                     throng->to[i].z);
}

void tally_begin(struct tally *tally, int count) {
    ENSURE(count <= THRONG_MOST);
    memset(tally, 0, sizeof *tally);
    tally->count = count;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < i; k++)
            tally->nearest_m[i][k] = INFINITY;
}

void tally_sample(struct tally *tally, const struct spot *spots) {
    for (int i = 0; i < tally->count; i++) {
        for (int k = 0; k < i; k++) {
            double x = spots[i].x - spots[k].x;
            double z = spots[i].z - spots[k].z;
            double *nearest = &tally->nearest_m[i][k];
            if (x * x + z * z < *nearest * *nearest && fabs(spots[i].y - spots[k].y) < storey_m)
                *nearest = sqrt(x * x + z * z);
        }
    }
}

double tally_nearest_m(const struct tally *tally) {
    double nearest = INFINITY;
    for (int i = 0; i < tally->count; i++)
        for (int k = 0; k < i; k++)
            nearest = fmin(nearest, tally->nearest_m[i][k]);
    return nearest;
}

int tally_pairs_within(const struct tally *tally, double distance_m) {
    int pairs = 0;
    for (int i = 0; i < tally->count; i++)
        for (int k = 0; k < i; k++)
            pairs += tally->nearest_m[i][k] < distance_m;
    return pairs;
}

/* ---- Sessions */

struct viewing {
    struct tally *tally;
    const char *names[THRONG_MOST];
    throng_watcher *watch;
    void *context;
    struct log_reader *reader;
    struct pool pool;
    int64_t now_us;
    struct maybe_int until_us;    /* the session's duration */
    struct cue cues[THRONG_MOST]; /* the latest of each */
    struct spot stride[THRONG_MOST];
    double waited_s[THRONG_MOST];
};

static int index_of(const struct viewing *viewing, const char *name) {
    for (int i = 0; name && i < viewing->tally->count; i++)
        if (!strcmp(viewing->names[i], name))
            return i;
    return -1;
}

static void follow(struct viewing *viewing, int i) {
    struct tally *tally = viewing->tally;
    struct spot at = onlooker_follow(&viewing->cues[i], viewing->now_us);
    struct spot stride = {.x = at.x - tally->end[i].x, .z = at.z - tally->end[i].z};
    bool walks = viewing->cues[i].kind == CUE_MOVE;
    bool still = stride.x == 0 && stride.z == 0;
    viewing->waited_s[i] =
        walks && still && viewing->now_us ? viewing->waited_s[i] + THRONG_SAMPLE_US / 1e6 : 0;
    tally->longest_wait_s = fmax(tally->longest_wait_s, viewing->waited_s[i]);
    tally->about_turns += stride.x * viewing->stride[i].x + stride.z * viewing->stride[i].z < 0;
    if (!still && viewing->now_us)
        viewing->stride[i] = stride;
    tally->end[i] = at;
}

static void sample(struct viewing *viewing) {
    struct tally *tally = viewing->tally;
    for (int i = 0; i < tally->count; i++)
        follow(viewing, i);
    if (!viewing->until_us.set || viewing->now_us < viewing->until_us.value)
        tally_sample(tally, tally->end);
    if (viewing->watch)
        viewing->watch(viewing->context, viewing->now_us, tally->end, tally->count);
    viewing->now_us += THRONG_SAMPLE_US;
}

static void obey(struct viewing *viewing, const struct cue *cue) {
    struct tally *tally = viewing->tally;
    int i = index_of(viewing, cue->actor);
    bool walks = cue->kind == CUE_MOVE || cue->kind == CUE_STOP;
    if (i < 0 || !(walks || (cue->kind == CUE_PLACE && cue->at.set) || !viewing->cues[i].kind))
        return;
    while (viewing->now_us < cue->at_us)
        sample(viewing);
    if (walks)
        tally->longest_jump_m = fmax(tally->longest_jump_m,
                                     spot_distance(onlooker_follow(&viewing->cues[i], cue->at_us),
                                                   onlooker_follow(cue, cue->at_us)));
    tally->moves += cue->kind == CUE_MOVE;
    if (cue->kind == CUE_STOP)
        tally->last_arrival_s = tally->arrival_s[i] = (double)cue->at_us / 1e6;
    type_free(&viewing->pool, &type_cue, &viewing->cues[i]);
    type_copy(&viewing->pool, &type_cue, &viewing->cues[i], cue);
}

static void note_overlap(struct viewing *viewing, const struct overlap *overlap) {
    int a = index_of(viewing, overlap->actor);
    int b = index_of(viewing, overlap->other);
    viewing->tally->overlaps++;
    if (a >= 0 && b >= 0)
        viewing->tally->recorded[a > b ? a : b][a > b ? b : a] = true;
}

/* Root motion is a move that takes the clip's time. */
static const struct cue *as_move(struct cue *cue) {
    if (cue->kind == CUE_CLIP && cue->points.count && cue->duration_us) {
        cue->kind = CUE_MOVE;
        cue->speed = points_length(cue->points) * SECOND_US / cue->duration_us;
    }
    return cue;
}

static void view_record(struct viewing *viewing, const struct record *record, struct arena *arena) {
    union record_value value;
    struct error error;
    bool opens = record->kind == RECORD_RECAP && !viewing->now_us;
    if (!opens && record->kind != RECORD_CUE && record->kind != RECORD_OVERLAP)
        return;
    if (record_get(record, arena, &value, &error))
        pool_fail_with(&viewing->pool, &error);
    if (record->kind == RECORD_OVERLAP)
        note_overlap(viewing, &value.overlap);
    else
        obey(viewing, as_move(&value.cue));
    arena_reset(arena);
}

static void view(void *context) {
    struct viewing *viewing = context;
    struct arena arena = {.pool = &viewing->pool};
    struct error error;
    for (struct log_batch batch = {0}; !batch.end;) {
        if (log_reader_next(viewing->reader, &batch, &error))
            pool_fail_with(&viewing->pool, &error);
        for (size_t i = 0; i < batch.records.count; i++)
            view_record(viewing, &batch.records.items[i], &arena);
    }
    sample(viewing);
}

static enum status keep_frame(void *log, const struct log_frame *frame, struct error *error) {
    bytes_append(log, frame->bytes.data, frame->bytes.size);
    return ((struct bytes *)log)->failed ? error_no_memory(error) : STATUS_OK;
}

enum status tally_session(struct tally *tally, const struct content *content, throng_watcher *watch,
                          void *context, struct error *error) {
    struct viewing viewing = {
        .tally = tally, .until_us = content->duration_us, .watch = watch, .context = context};
    struct bytes log = {0};
    struct session_result result;
    struct session_def def = {.content = content,
                              .seed = content->seed,
                              .ticks = session_ticks_for(content, content->duration_us),
                              .most_ticks = LONGEST_SESSION_S * content->tick_rate,
                              .mode = SESSION_SINGLE,
                              .no_audio = true,
                              .sink = {keep_frame, &log}};
    int count = 0;
    for (size_t i = 0; i < content->cast.count && count < THRONG_MOST; i++)
        if (content->cast.items[i].kind->actor)
            viewing.names[count++] = content->cast.items[i].name;
    tally_begin(tally, count);
    enum status status = session_run(&def, &result, error);
    if (!status)
        status = log_reader_open_memory("throng", &log, &viewing.reader, error);
    if (!status) {
        status = pool_run(&viewing.pool, view, &viewing, error);
        log_reader_destroy(viewing.reader);
    }
    pool_release(&viewing.pool);
    bytes_release(&log);
    return status;
}
