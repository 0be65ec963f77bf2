/* Going to a moment of a recording: `state`, `queue` and `fork`. */
#include "base/fixed.h"
#include "runtime/sessions.h"
#include "state/recorded_world.h"

/* Ann sets off at 1 s with the cup, at 2 m/s along x, but is shown half a second late. */
static const char errand[] = "troupe: 1\n"
                             "duration: 10\n"
                             "catch_up: false\n"
                             "clips: {wave: {length: 1}}\n"
                             "objects: {cup: {at: [7, 7]}}\n"
                             "actors: {ann: {at: [0, 0], speed: 2, vars: {mood: calm}}}\n"
                             "script:\n"
                             "  - {at: 0, parent: cup, to: ann}\n"
                             "  - {at: 1, route: ann, to: [8, 0]}\n"
                             "  - {at: 1, set: ann, vars: {mood: glad}}\n"
                             "  - {at: 1, play: {ann: wave}}\n"
                             "  - {at: 5.2, dump: behind}\n"
                             "stalls: [{at: 1, for: 0.5}]\n";

static void record_errand(void) {
    struct process run = TROUPE("run", scratch_write("errand.yaml", errand));
    REQUIRE_EXIT(run, 0);
}

TEST(state_is_the_world_at_the_end_of_a_tick_as_decided_or_as_shown) {
    record_errand();
    json_t *decided = sessions_json(TROUPE("state", "1", "--tick", "89", "--json"));
    ck_assert(NUMBER_AT(decided, "entities/ann/at/0") == 4);
    ck_assert(NUMBER_AT(decided, "entities/cup/at/0") == 4);
    ck_assert(NUMBER_AT(decided, "entities/ann/facing") == 90);
    json_t *shown = sessions_json(TROUPE("state", "1", "--tick", "89", "--rendered", "--json"));
    ck_assert(NUMBER_AT(shown, "entities/cup/at/0") == 3);

    decided = sessions_json(TROUPE("state", "1", "--at", "5.2", "--json"));
    shown = sessions_json(TROUPE("state", "1", "--at", "5.2", "--rendered", "--json"));
    ck_assert_str_eq(TEXT_AT(decided, "entities/ann/vars/mood"), "glad");
    ck_assert_str_eq(TEXT_AT(shown, "entities/ann/vars/mood"), "calm");
    REQUIRE_CONTAINS(TROUPE("state", "1", "--at", "6", "--rendered", "--entity", "ann").out,
                     "wave");
}

TEST(state_has_the_doors_as_decided_and_as_shown) {
    struct process run = TROUPE(
        "run",
        scratch_write("door.yaml",
                      "troupe: 1\nduration: 3\nlevel: {text: .+.}\n"
                      "script: [{at: 1, door: door_1, open: true}]\nstalls: [{at: 1, for: 1}]\n"));
    REQUIRE_EXIT(run, 0);
    json_t *decided = sessions_json(TROUPE("state", "1", "--at", "1.5", "--json"));
    json_t *shown = sessions_json(TROUPE("state", "1", "--at", "1.5", "--rendered", "--json"));
    ck_assert(json_is_true(sessions_at(decided, "doors/door_1/open")));
    ck_assert(json_is_false(sessions_at(shown, "doors/door_1/open")));
    REQUIRE_CONTAINS(TROUPE("state", "1", "--rendered").out, "door_1  open");
}

TEST(state_refuses_what_is_not_there) {
    record_errand();
    struct process state = TROUPE("state", "1", "--tick", "300");
    REQUIRE_EXIT(state, 2);
    REQUIRE_CONTAINS(state.err, "299");
    state = TROUPE("state", "1", "--entity", "anne");
    REQUIRE_EXIT(state, 2);
    REQUIRE_CONTAINS(state.err, "`ann`");
}

static const char crowd[] =
    "troupe: 1\n"
    "duration: 240\n"
    "clips: {hop: {length: 0.7, moves: [0, 0.4]}}\n"
    "objects: {ball: {}}\n"
    "actors: {kid: {at: random, count: 12, does: romp, vars: {laps: 0}}}\n"
    "interactions:\n"
    "  romp:\n"
    "    roles: [a]\n"
    "    steps:\n"
    "      - {route: a, to: random, within: 3}\n"
    "      - {set: a, add: {laps: 1}}\n"
    "      - play: {a: hop}\n"
    "script:\n"
    "  - {repeat: 99, steps: [{move: ball, to: kid_1, for: 2, arc: 1}, {parent: ball, to: kid_2,"
    " now: true}]}\n";

static void require_alike(const struct entity_sample *decided, const struct entity_sample *shown,
                          int64_t tick) {
    REQUIRE(strcmp(decided->name, shown->name) == 0 &&
                point_distance(decided->fields.at, shown->fields.at) <= 3,
            "%s is shown %d mm away at tick %d", decided->name,
            (int)point_distance(decided->fields.at, shown->fields.at), (int)tick);
    REQUIRE(decided->vars.count == shown->vars.count &&
                (!decided->vars.count ||
                 decided->vars.items[0].value.number == shown->vars.items[0].value.number),
            "%s is shown with other variables at tick %d", decided->name, (int)tick);
}

/* The journal and the cues are written by different threads from different state. */
TEST(with_no_lag_what_is_shown_is_what_was_decided_on_either_side_of_any_keyframe) {
    struct content *content = sessions_compile(crowd);
    struct bytes log = sessions_record(content, (struct session_def){0});
    struct log_reader *reader = sessions_open(&log);
    struct error error;
    int keyframes = 0;
    for (int64_t last = 7199; last >= 0; last--, keyframes++) {
        REQUIRE_OK(log_reader_seek(reader, last, &last, &error), error);
        for (int64_t step = -1; step <= 7; step++) {
            int64_t tick = fixed_clamp(last + step * step * step, 0, 7199);
            struct recorded_world decided;
            struct recorded_world shown;
            REQUIRE_OK(recorded_world_load(reader, WORLD_DECIDED, tick, &decided, &error), error);
            REQUIRE_OK(recorded_world_load(reader, WORLD_SHOWN, tick, &shown, &error), error);
            ck_assert(decided.sample.entities.count == 13 && shown.sample.entities.count == 13);
            for (size_t i = 0; i < 13; i++)
                require_alike(&decided.sample.entities.items[i], &shown.sample.entities.items[i],
                              tick);
            recorded_world_release(&decided);
            recorded_world_release(&shown);
        }
    }
    ck_assert_int_ge(keyframes, 3);
    log_reader_destroy(reader);
    bytes_release(&log);
    content_destroy(content);
}

/* A cue that lacks CUE_CHANGES_ENTITY, or whose member is not named like its field, fails here. */
TEST(cues_bring_every_field_that_hosts_can_read_to_its_decided_value) {
    struct content *content = sessions_compile(busy_scenario);
    struct bytes log = sessions_record(content, (struct session_def){0});
    struct log_reader *reader = sessions_open(&log);
    struct recorded_world decided;
    struct recorded_world shown;
    struct error error;
    int64_t last = content->duration_us.value * content->tick_rate / 1000000 - 1;
    REQUIRE_OK(recorded_world_load(reader, WORLD_DECIDED, last, &decided, &error), error);
    REQUIRE_OK(recorded_world_load(reader, WORLD_SHOWN, last, &shown, &error), error);
    ck_assert(decided.sample.entities.count &&
              decided.sample.entities.count == shown.sample.entities.count);
    for (size_t i = 0; i < decided.sample.entities.count; i++) {
        const struct entity_sample *sides[] = {&decided.sample.entities.items[i],
                                               &shown.sample.entities.items[i]};
        struct bytes json[2] = {0};
        for (int side = 0; side < 2; side++) {
#define TABLE(number, NAME, tag, name, prefix, traced, rows)                                       \
    if (TABLE_##NAME == TABLE_ENTITIES) {                                                          \
        rows                                                                                       \
    }
#define HOST_FIELD(id, NAME, tag, member, name, type)                                              \
    json_put(&json[side], &(type),                                                                 \
             (const char *)&sides[side]->fields + offsetof(struct tag, member));
#include "record/expand.inl"
        }
        ck_assert_str_eq(bytes_text(&json[1]), bytes_text(&json[0]));
        bytes_release(&json[0]);
        bytes_release(&json[1]);
    }
    recorded_world_release(&decided);
    recorded_world_release(&shown);
    log_reader_destroy(reader);
    bytes_release(&log);
    content_destroy(content);
}

TEST(the_queue_at_any_moment_is_what_a_dump_then_shows) {
    record_errand();
    json_t *moment = sessions_json(TROUPE("queue", "1", "--at", "5.2", "--json"));
    json_t *dump = sessions_json(TROUPE("queue", "1", "--dump", "2", "--json"));
    ck_assert_str_eq(TEXT_AT(dump, "reason"), "behind");
    ck_assert(json_equal(sessions_at(moment, "entries"), sessions_at(dump, "entries")));
    ck_assert_uint_eq(json_array_size(sessions_at(moment, "entries")), 3);
    ck_assert_str_eq(TEXT_AT(moment, "entries/0/kind"), "barrier");
    ck_assert_str_eq(TEXT_AT(moment, "entries/2/kind"), "arb");
    ck_assert(NUMBER_AT(moment, "entries/2/blocked_by") == 2);
    REQUIRE_CONTAINS(TROUPE("queue", "1", "--at", "1.4").out, "empty");
    ck_assert_uint_eq(json_array_size(sessions_json(TROUPE("queue", "1", "--json"))), 2);
    struct process late = TROUPE("queue", "1", "--at", "11");
    REQUIRE_EXIT(late, 2);
}

TEST_EACH(a_fork_with_no_new_inputs_is_its_parent_over_again, 8) {
    struct process run = TROUPE("run", scratch_write("busy.yaml", busy_scenario));
    REQUIRE_EXIT(run, 0);
    /* Round the first resync, which may be asked for before the fork and take effect after it. */
    const char *tick = sessions_sql(
        scratch_printf("SELECT min(tick) + %d FROM inputs WHERE kind = 'resync'", 3 * index - 12));
    struct process fork = TROUPE("fork", "1", "--tick", tick);
    REQUIRE_EXIT(fork, 0);
    struct process diff = TROUPE("diff", "1", "2");
    REQUIRE_EXIT(diff, 0);
    ck_assert_str_eq(diff.out, "The same decisions in all 720 ticks.\n");
}

TEST(a_fork_keeps_the_past_takes_other_inputs_and_stands_alone) {
    scratch_write("first.jsonl", "{\"at\": 0.5, \"set\": \"ann\", \"vars\": {\"early\": true}}\n"
                                 "{\"at\": 4, \"set\": \"cup\", \"vars\": {\"late\": true}}\n");
    scratch_write("other.jsonl", "{\"at\": 3, \"cancel\": \"ann\"}\n");
    struct process run =
        TROUPE("run", scratch_write("errand.yaml", errand), "--inputs", "first.jsonl");
    REQUIRE_EXIT(run, 0);
    struct process fork = TROUPE("fork", "1", "--at", "3.5", "--inputs", "other.jsonl");
    REQUIRE_EXIT(fork, 2);
    fork = TROUPE("fork", "1", "--at", "3", "--inputs", "other.jsonl");
    REQUIRE_EXIT(fork, 0);
    ck_assert_str_eq(sessions_sql("SELECT b.parent = a.uid, b.fork_tick, b.ticks FROM sessions a, "
                                  "sessions b WHERE a.session = 1 AND b.session = 2"),
                     "1,90,300");
    ck_assert(NUMBER_AT(sessions_json(TROUPE("diff", "1", "2", "--json")), "divergence/tick") ==
              90);

    struct process deleted = TROUPE("delete", "1");
    REQUIRE_EXIT(deleted, 0);
    json_t *state = sessions_json(TROUPE("state", "2", "--json"));
    ck_assert(NUMBER_AT(state, "entities/ann/at/0") == 4);
    ck_assert(json_is_true(sessions_at(state, "entities/ann/vars/early")));
    ck_assert_uint_eq(json_object_size(sessions_at(state, "entities/cup/vars")), 0);
    struct process replay = TROUPE("replay", "2");
    REQUIRE_EXIT(replay, 0);
}
