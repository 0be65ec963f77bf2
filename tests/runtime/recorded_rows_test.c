/* Going on from a recording's own rows, whether or not this release would have decided them. */
#include "apps/import/import.h"
#include "log/state_replica.h"
#include "runtime/older.h"
#include "runtime/restore/recorded_rows.h"
#include "runtime/restore/revision.h"
#include "sim/hooks/hook_host.h"
#include "sim/stepper.h"

#include <glob.h>
#include <inttypes.h>

static struct span rows_at(struct log_reader *reader, int64_t tick, struct bytes *snapshot) {
    struct error error;
    snapshot->size = 0;
    REQUIRE_OK(recorded_rows_at(reader, tick, snapshot, &error), error);
    return bytes_span(snapshot);
}

/* Leaves out the rows of traced tables, whose order the records do not always give. */
static struct bytes only(struct span records, enum record_kind kind) {
    struct bytes kept = {0};
    for (struct record record; !record_take(&records, &record);)
        if (record.kind == kind &&
            (kind != RECORD_SAVED || !tables[state_replica_peek_table(&record)].traced))
            bytes_append(&kept, record.whole.data, record.whole.size);
    return kept;
}

static bool agree_in(struct span a, struct span b, enum record_kind kind) {
    struct bytes kept[2] = {only(a, kind), only(b, kind)};
    bool same = span_equal(bytes_span(&kept[0]), bytes_span(&kept[1]));
    bytes_release(&kept[0]);
    bytes_release(&kept[1]);
    return same;
}

static void forbid_resyncs(const struct kind *kind) {
    if (kind)
        ((struct kind *)kind)->catch_up.resync_after_us = NEVER_US;
}

/* It has no resyncs, since the simulations to compare with have no renderer to ask for one. */
static struct content *smooth_scenario(int index) {
    static const char *const examples[] = {"townhouse.yaml", "stealth/stealth.yaml",
                                           "household/household.yaml"};
    /* Short and similar names give rows of different tables one `key_hash`. */
    static const char *const texts[] = {
        busy_scenario,
        "troupe: 1\n"
        "actors: {w: {count: 9, does: wander}}\n"
        "interactions: {wander: {roles: [a], steps: [{route: a, to: random, within: 2}]}}\n"};
    struct content *content = index < 3   ? stepper_load_example(examples[index])
                              : index < 5 ? sessions_compile(texts[index - 3])
                                          : stepper_load_random((uint64_t)index);
    for (size_t i = 0; i < content->cast.count; i++)
        forbid_resyncs(content->cast.items[i].kind);
    forbid_resyncs(map_get_text(&content->kinds, "sprite")); /* random scenarios only spawn it */
    return content;
}

/* The reference is a simulation that is never stopped. */
TEST_EACH(rows_that_fit_are_those_of_the_simulation_and_go_on_untouched, 16) {
    enum { TICKS = 700, STRIDE = 20 };
    struct content *content = smooth_scenario(index);
    struct bytes log = sessions_record(content, (struct session_def){.ticks = SOME_INT(TICKS)});
    struct log_reader *reader = sessions_open(&log);
    struct stepper plain = stepper_start(content, content->seed);
    struct stepper loaded = stepper_start(content, content->seed);
    struct bytes rows = {0};
    struct error error;
    for (int64_t ticks = 1 + index; ticks + STRIDE < TICKS; ticks += STRIDE) {
        stepper_run_to(&plain, ticks);
        rows_at(reader, ticks - 1, &rows);
        REQUIRE_OK(stepper_restore(&loaded, bytes_span(&rows), &error), error);
        REQUIRE(agree_in(bytes_span(&rows), stepper_save(&plain), RECORD_SAVED),
                "the rows differ after %" PRId64 " ticks", ticks);
        stepper_run_to(&plain, ticks + STRIDE);
        stepper_run_to(&loaded, ticks + STRIDE);
        REQUIRE(sim_summary(plain.sim).hash == sim_summary(loaded.sim).hash,
                "the hash differs after going on from %" PRId64 " ticks", ticks);
    }
    stepper_release(&plain);
    stepper_release(&loaded);
    log_reader_destroy(reader);
    bytes_release(&rows);
    bytes_release(&log);
    content_destroy(content);
}

/* Returns the last reload up to the end of a tick, or NULL. */
static struct revision *revision_at(struct log_reader *reader, int64_t tick) {
    struct revision *last = NULL;
    struct log_batch batch = {0};
    struct error error;
    REQUIRE_OK(log_reader_rewind(reader, &error), error);
    while (!log_reader_next(reader, &batch, &error) && !batch.end && batch.mark.tick <= tick) {
        struct revision *next = NULL;
        REQUIRE_OK(revision_read(reader, batch.records.items, batch.records.count, &next, &error),
                   error);
        if (next)
            revision_replace(&last, next);
        revision_release(next);
    }
    return last;
}

static void go_on_from_many_ticks(struct log_reader *reader) {
    enum { MOMENTS = 12, TICKS = 45 };
    struct content *content = NULL;
    struct log_extent extent;
    struct bytes rows = {0};
    struct error error;
    const struct header *header = &log_reader_preamble(reader)->header;
    REQUIRE_OK(session_shown_content(reader, &content, &error), error);
    REQUIRE_OK(log_reader_extent(reader, &extent, &error), error);
    for (int64_t i = 0; i <= MOMENTS; i++) {
        int64_t tick = header->first_tick - 1 + i * (extent.ticks - header->first_tick) / MOMENTS;
        struct revision *revision = revision_at(reader, tick);
        struct stepper stepper =
            stepper_start(revision ? revision->content : content, header->seed);
        REQUIRE(!stepper_restore(&stepper, rows_at(reader, tick, &rows), &error),
                "%s at %" PRId64 ": %s", log_reader_name(reader), tick, error.message);
        REQUIRE_OK(stepper_restore(&stepper, stepper_save(&stepper), &error), error);
        stepper_run_to(&stepper, tick + 2);
        /* What has been mended passes the checks for this release's own rows. */
        REQUIRE_OK(stepper_restore(&stepper, stepper_save(&stepper), &error), error);
        stepper_run_to(&stepper, tick + TICKS);
        stepper_release(&stepper);
        revision_release(revision);
    }
    bytes_release(&rows);
    content_destroy(content);
    log_reader_destroy(reader);
}

TEST(every_kept_recording_goes_on_from_many_of_its_ticks) {
    struct span database = scratch_read_bytes(source_path("replays/sessions.db"));
    struct log_reader *reader = NULL;
    struct store *store = NULL;
    struct error error;
    glob_t kept = {0};
    glob(scratch_printf("%s/*.trp", source_path("replays")), 0, NULL, &kept);
    ck_assert_uint_gt(kept.gl_pathc, 0);
    for (size_t i = 0; i < kept.gl_pathc; i++) {
        REQUIRE_OK(log_reader_open_file(kept.gl_pathv[i], &reader, &error), error);
        go_on_from_many_ticks(reader);
    }
    globfree(&kept);
    REQUIRE_OK(store_open(scratch_write_bytes("old.db", database.data, database.size), STORE_READ,
                          &store, &error),
               error);
    for (int64_t session = 1; session <= 2; session++) {
        REQUIRE_OK(store_open_log(store, session, &reader, &error), error);
        go_on_from_many_ticks(reader);
    }
    store_close(store);
}

TEST(a_tick_that_the_recording_lacks_is_bad_input) {
    struct content *content = sessions_compile(busy_scenario);
    struct bytes log = sessions_record(content, (struct session_def){.ticks = SOME_INT(10)});
    struct log_reader *reader = sessions_open(&log);
    struct bytes rows = {0};
    struct error error;
    ck_assert_uint_eq(rows_at(reader, -1, &rows).size, 0);
    ck_assert_int_eq(recorded_rows_at(reader, 10, &rows, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "has no tick 10: its last is 9");
    log_reader_destroy(reader);
    bytes_release(&log);
    content_destroy(content);
}

/* ---- Mending, as users see it */

static void load_older(const char *scenario, struct older older, const char *at) {
    older_record("old.trp", scenario, older);
    struct process steps = program_shell(scratch_printf("troupe save old.trp --at %s -o old.save\n"
                                                        "troupe run --load old.save\n"
                                                        "troupe replay last",
                                                        at));
    REQUIRE_EXIT(steps, 0);
}

TEST(an_interaction_that_does_not_fit_is_cancelled_and_the_rest_go_on) {
    const char *scenario =
        "troupe: 1\n"
        "duration: 20\n"
        "actors: {ann: {at: [0, 0], speed: 1}, bob: {at: [0, 5], speed: 1}, cid: {at: [9, 9]}}\n"
        "objects: {chair: {at: [10, 0]}}\n"
        "interactions:\n"
        "  fetch: {steps: [{claim: chair}, {route: ann, to: chair}]}\n"
        "  sit: {steps: [{claim: chair}, {wait: cid, for: 1}]}\n"
        "script: [{at: 0, do: fetch}, {at: 0, route: bob, to: [10, 5]}, {at: 5, do: sit}]\n";
    load_older(scenario,
               (struct older){1 << BEHAVIOUR_SEQUENCER, "fetch: {steps: [",
                              "fetch: {steps: [{wait: cid, for: 1}, ", 0},
               "3");
    ck_assert_str_eq(sessions_sql("SELECT name, outcome FROM interactions ORDER BY name"),
                     "fetch,cancelled\nroute,done\nsit,done");
    ck_assert_str_eq(sessions_sql("SELECT kind, entity FROM adjustments"), "cancelled,ann");
    ck_assert_str_eq(sessions_sql("SELECT end_ms = 10000 FROM interactions WHERE name = 'route'"),
                     "1");
    json_t *state = sessions_json(TROUPE("state", "last", "--at", "19", "--json"));
    ck_assert_double_eq_tol(NUMBER_AT(state, "entities/ann/at/0"), 3, 0.1);
}

TEST(a_resync_that_held_an_actor_is_released) {
    struct content *content = sessions_compile("troupe: 1\nactors: {ann: {at: [0, 0]}}\n"
                                               "script: [{at: 1, wait: ann, for: 1}]\n");
    struct stepper stepper = stepper_start(content, 1);
    struct arena arena = {.pool = &content->pool};
    struct bytes foreign = {0};
    struct keyframe keyframe;
    struct record record;
    struct error error;
    stepper_run_to(&stepper, 1);
    REQUIRE_OK(stepper_try_tick(&stepper, "{\"hold\":true,\"resync\":\"ann\"}", &error), error);
    stepper_run_to(&stepper, 200);
    ck_assert(!sim_is_idle(stepper.sim));

    struct span rest = stepper_save(&stepper);
    ck_assert(!record_take(&rest, &record) && !record_get(&record, &arena, &keyframe, &error));
    keyframe.foreign = true;
    record_put(&foreign, RECORD_KEYFRAME, &keyframe);
    bytes_append(&foreign, rest.data, rest.size);
    REQUIRE_OK(stepper_restore(&stepper, bytes_span(&foreign), &error), error);
    ck_assert(span_equal(stepper_save(&stepper), bytes_span(&foreign)));
    stepper_run_to(&stepper, 201);
    ck_assert(!agree_in(bytes_span(&stepper.log), (struct span){0}, RECORD_ADJUSTMENT));
    stepper_run_to(&stepper, 240);
    ck_assert(sim_is_idle(stepper.sim));
    bytes_release(&foreign);
    stepper_release(&stepper);
    content_destroy(content);
}

/* The rows come from a level whose floor is 1 m lower, as the first release found it. */
TEST(whoever_is_off_the_floor_goes_to_it_and_can_walk_on) {
    static const char cast[] = "actors: {ann: {at: [2, 2], speed: 1}, bob: {at: [2, 9]}}\n"
                               "objects: {cup: {at: [12, 9]}}\n"
                               "script: [{at: 0, route: ann, to: [12, 2]}, {at: 5, route: bob, "
                               "to: cup}]\n";
    struct content *contents[2];
    struct error error;
    for (int i = 0; i < 2; i++) {
        const char *y = i ? "0" : "-1";
        scratch_write("floor.obj", scratch_printf("v 0 %s 0\nv 0 %s 20\nv 20 %s 20\nv 20 %s 0\n"
                                                  "f 1 2 3 4\n",
                                                  y, y, y, y));
        const char *text = scratch_printf("troupe: 1\nlevel: {file: floor.obj}\n%s", cast);
        REQUIRE_OK(
            content_load(scratch_write("a.yaml", text), &mesh_importer, &contents[i], &error),
            error);
    }
    struct bytes log = sessions_record(contents[0], (struct session_def){.ticks = SOME_INT(90)});
    struct log_reader *reader = sessions_open(&log);
    struct stepper stepper = stepper_start(contents[1], contents[1]->seed);
    struct bytes rows = {0};
    REQUIRE_OK(stepper_restore(&stepper, rows_at(reader, 89, &rows), &error), error);
    stepper_run_to(&stepper, 600);
    const char *names[] = {"ann", "bob", "cup"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct host_entity entity;
        ck_assert(host_entity(stepper.sim, names[i], &entity));
        REQUIRE(point_equal(entity.at, (struct point){12000, 0, i ? 9000 : 2000}),
                "%s is at %d %d %d", names[i], entity.at.x, entity.at.y, entity.at.z);
    }
    stepper_release(&stepper);
    log_reader_destroy(reader);
    bytes_release(&rows);
    bytes_release(&log);
    content_destroy(contents[0]);
    content_destroy(contents[1]);
}
