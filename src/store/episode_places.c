/* Keeping the cues since the last scene, and applying them when an episode begins. */
#include "store/episode_places.h"

#include "state/playthrough.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_WAITING_BYTES = 4 << 20 };

struct episode_places {
    bool has_start;       /* `shown` and `waiting` reach back to a scene */
    struct bytes waiting; /* cue records that `shown` has yet to take */
    struct world_state shown;
    struct pool pool;
    struct arena arena;
};

struct placing {
    struct episode_places *places;
    const struct log_batch *batch;
    struct row_stage *stage;
    size_t taken;       /* of the batch's records */
    size_t episode;     /* the place of its record */
    bool begins;        /* the record is the episode's first */
    int64_t at_us;      /* when it does */
    size_t instant_end; /* the place of the first cue or scene after that time */
    struct log_reader *stored;
};

static void decode(struct episode_places *places, const struct record *record, void *value) {
    struct error error;
    if (record_get(record, &places->arena, value, &error))
        pool_fail_with(&places->pool, &error);
}

static void start_afresh(struct episode_places *places) {
    pool_release(&places->pool);
    places->shown = (struct world_state){.pool = &places->pool, .poses_only = true};
    places->arena = (struct arena){.pool = &places->pool};
    places->waiting.size = 0;
}

static bool is_cue(const struct record *record) {
    return record->kind == RECORD_CUE || record->kind == RECORD_RECAP;
}

static void take_until(struct placing *placing, size_t end) {
    struct episode_places *places = placing->places;
    for (; placing->taken < end; placing->taken++) {
        const struct record *record = &placing->batch->records.items[placing->taken];
        if (is_cue(record))
            bytes_append(&places->waiting, record->whole.data, record->whole.size);
        if (record->kind == RECORD_SCENE) {
            start_afresh(places);
            places->has_start = true;
        }
    }
}

/* A writer that takes over a stored session starts in the middle, where there is no scene. */
static void start_from_stored(struct placing *placing) {
    struct episode_places *places = placing->places;
    struct span rest = bytes_span(&places->waiting);
    struct record first;
    struct cue cue = {.at_us = placing->at_us};
    struct error error;
    if (!record_take(&rest, &first))
        decode(places, &first, &cue);
    if (store_open_log(placing->stage->store, placing->stage->session, &placing->stored, &error))
        pool_fail_with(&places->pool, &error);
    playthrough_run(&(struct playthrough){placing->stored, WORLD_SHOWN, fixed_max(cue.at_us - 1, 0),
                                          .state = &places->shown});
    places->has_start = true;
}

static void apply_waiting(void *context) {
    struct placing *placing = context;
    struct episode_places *places = placing->places;
    struct span rest = bytes_span(&places->waiting);
    if (!places->has_start)
        start_from_stored(placing);
    for (struct record record; !record_take(&rest, &record); arena_reset(&places->arena)) {
        struct cue cue;
        decode(places, &record, &cue);
        world_state_apply_cue(&places->shown, &cue);
    }
    places->waiting.size = 0;
}

/* Returns false after a failure. */
static bool run(struct placing *placing, void (*work)(void *placing)) {
    struct episode_places *places = placing->places;
    struct error error;
    enum status status = places->waiting.failed ? error_no_memory(&error)
                                                : pool_run(&places->pool, work, placing, &error);
    log_reader_destroy(placing->stored);
    placing->stored = NULL;
    if (status && status != STATUS_DAMAGED)
        store_fail(placing->stage->store, status, "%s", error.message);
    if (status) {
        start_afresh(places);
        places->has_start = true;
    }
    return !status;
}

/* Decodes the episode, and finds where the records of its first instant end. */
static void read_episode(void *context) {
    struct placing *placing = context;
    struct episode_places *places = placing->places;
    const struct log_batch *batch = placing->batch;
    union record_value value;
    arena_reset(&places->arena);
    decode(places, &batch->records.items[placing->episode], &value);
    placing->begins = !value.episode.end_us.set && value.episode.actor;
    placing->at_us = value.episode.start_us;
    if (placing->instant_end <= placing->episode)
        placing->instant_end = placing->episode + 1;
    for (; placing->begins && placing->instant_end < batch->records.count; placing->instant_end++) {
        const struct record *record = &batch->records.items[placing->instant_end];
        bool is_scene = record->kind == RECORD_SCENE;
        if (!is_scene && !is_cue(record))
            continue;
        decode(places, record, &value);
        if ((is_scene ? value.scene.at_us : value.cue.at_us) > placing->at_us)
            break;
    }
}

static void place_episode(void *context) {
    struct placing *placing = context;
    struct episode_places *places = placing->places;
    struct episode episode;
    struct point at;
    apply_waiting(placing);
    decode(places, &placing->batch->records.items[placing->episode], &episode);
    if (world_state_locate(&places->shown, episode.actor, episode.start_us, &at))
        STAGE_LATER(placing->stage,
                    "UPDATE drift_episodes SET x = ?3, y = ?4, z = ?5 "
                    "WHERE session = ?1 AND episode = ?2",
                    cell_integer(episode.id), cell_milli(at.x), cell_milli(at.y), cell_milli(at.z));
}

void episode_places_take(struct episode_places *places, const struct log_batch *batch,
                         struct row_stage *stage, bool write) {
    struct placing placing = {.places = places, .batch = batch, .stage = stage};
    for (; write && placing.episode < batch->records.count; placing.episode++) {
        if (batch->records.items[placing.episode].kind != RECORD_EPISODE ||
            stage->store->failure.status || !run(&placing, read_episode) || !placing.begins)
            continue;
        take_until(&placing, placing.instant_end);
        run(&placing, place_episode);
    }
    take_until(&placing, batch->records.count);
    if (places->waiting.size > MOST_WAITING_BYTES && !stage->store->failure.status)
        run(&placing, apply_waiting);
}

struct episode_places *episode_places_create(void) {
    struct episode_places *places = calloc(1, sizeof *places);
    if (places)
        start_afresh(places);
    return places;
}

void episode_places_destroy(struct episode_places *places) {
    if (!places)
        return;
    pool_release(&places->pool);
    bytes_release(&places->waiting);
    free(places);
}

void episode_places_emulate(struct store *store, int64_t session) {
    struct bytes sql = {0};
    bytes_append_text(&sql, "DROP VIEW IF EXISTS temp.drift_episodes;"
                            "CREATE TEMP VIEW drift_episodes AS SELECT ");
    store_append_rows(store,
                      store_bind(store,
                                 "SELECT group_concat(name) FROM pragma_table_info("
                                 "'drift_episodes', 'main') WHERE name NOT IN ('x', 'y', 'z')",
                                 NULL, 0),
                      &sql);
    for (const char *axis = "xyz"; *axis; axis++)
        bytes_printf(&sql,
                     ", (SELECT shown_%c FROM state_at(e.start_ms, e.session) "
                     "WHERE entity = e.actor) AS %c",
                     *axis, *axis);
    bytes_append_text(&sql, " FROM main.drift_episodes e");
    if (session)
        bytes_printf(&sql, " WHERE session = %" PRId64, session);
    store_execute_built(store, &sql);
}
