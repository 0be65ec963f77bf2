/* Queries through troupe.h, against what the steps then do. */
#include "api/hosts.h"
#include "base/random.h"
#include "runtime/sessions.h"

static const char house[] =
    "troupe: 1\n"
    "catch_up: false\n"
    "level: {text: \"....#.....#.\\n....#.....#.\\n....+.....#.\\n....#.....#.\\n....#.....#.\"}\n"
    "doors: {gate: {at: [4.5, 2.5]}}\n"
    "links: {sill: {from: [3.5, 0.5], to: [5.5, 0.5]}}\n"
    "objects:\n"
    "  table: {at: [7.5, 3.5], solid: [1.6, 1.9, 0.6], parts: {end: {at: [1, 0]}}}\n"
    "  cart: {at: [2, 4], solid: [0.6, 1, 0.6]}\n"
    "  cup: {at: [0.5, 2.5]}\n"
    "actors:\n"
    "  ann: {at: [0.5, 0.5], facing: 0, sight: {range: 6, fov: 100}}\n"
    "  bob: {at: [0.5, 3.5], radius: 0.2}\n"
    "  cy: {at: [8.5, 1.5], sight: {}}\n";

static const char bustle[] =
    "duration: 6\n"
    "interactions:\n"
    "  roam: {roles: [a], steps: [{route: a, to: random}, {route: a, to: table, near: 1}]}\n"
    "script:\n"
    "  - {repeat: 9, steps: [{do: roam, with: {a: ann}}, {do: roam, with: {a: bob}}]}\n"
    "  - {at: 1, spawn: box, like: cart, to: [6.5, 1.5]}\n"
    "  - {at: 2, route: cy, to: table}\n"
    "  - {at: 3, route: cart, to: [1, 1]}\n"
    "  - {at: 4, remove: box}\n";

static troupe_session *open_text(const char *text) {
    return hosts_open(&(troupe_session_def){.size = sizeof(troupe_session_def), .text = text});
}

static troupe_place floor_at(int32_t x, int32_t z) {
    return (troupe_place){.at = {x, 0, z}, .on_floor = true};
}

static troupe_place random_place(struct random *random) {
    int32_t x = (int32_t)random_below(random, 12000);
    if (random_below(random, 3))
        return floor_at(x, (int32_t)random_below(random, 5000));
    return (troupe_place){.name = PICK(random, "table", "table.end", "cup", "gate", "cy")};
}

static const char *json_of(troupe_place place) {
    return place.name ? scratch_printf("\"%s\"", place.name)
                      : scratch_printf("[%.3f, %.3f]", place.at.x / 1e3, place.at.z / 1e3);
}

static const troupe_path_answer *ask_path(troupe_session *session, troupe_path_query query) {
    const troupe_path_answer *answer = NULL;
    troupe_error error;
    query.size = sizeof query;
    REQUIRE(!troupe_query_path(session, &query, &answer, &error), "%s", error.message);
    return answer;
}

static const troupe_fit_answer *ask_fit(troupe_session *session, troupe_fit_query query) {
    const troupe_fit_answer *answer = NULL;
    troupe_error error;
    query.size = sizeof query;
    REQUIRE(!troupe_query_fit(session, &query, &answer, &error), "%s", error.message);
    return answer;
}

static const char *ask_sight(troupe_session *session, const char *watcher, const char *target) {
    const troupe_sight_answer *answer = NULL;
    troupe_error error;
    const char *text = "";
    if (troupe_query_sight(session, watcher, target, &answer, &error))
        return scratch_printf("%s", error.message);
    for (size_t i = 0; i < answer->sighting_count; i++) {
        const troupe_sighting *seen = answer->sightings[i];
        text = scratch_printf("%s%s>%s %d%s; ", text, seen->watcher, seen->target,
                              (int)seen->distance_mm, seen->noticed ? "!" : "");
    }
    return text;
}

/* What the cues showed of a command. */
struct shown {
    const char *outcome, *reason;
    troupe_point points[64];
    size_t count;
    const char *link;
};

static void add_point(struct shown *shown, troupe_point point) {
    if (!shown->count || memcmp(&shown->points[shown->count - 1], &point, sizeof point) != 0)
        shown->points[shown->count++] = point;
}

/* Sends a command, and runs frames from `*count` on until its outcome. */
static struct shown obey(troupe_session *session, int64_t *count, const char *json) {
    struct shown shown = {0};
    ck_assert(!troupe_send(session, json, 0, NULL));
    while (!shown.outcome) {
        const troupe_frame *frame = hosts_frame(session, *count += 10, NULL);
        for (size_t i = 0; i < frame->receipt_count; i++)
            REQUIRE(!frame->receipts[i]->status, "%s", frame->receipts[i]->message);
        for (size_t i = 0; i < frame->cue_count; i++) {
            const troupe_cue *cue = frame->cues[i];
            for (size_t k = 0; k < cue->point_count; k++)
                add_point(&shown, cue->points[k]);
            if (cue->link)
                shown.link = scratch_printf("%s", cue->link);
            if (!cue->result)
                continue;
            shown.outcome = scratch_printf("%s", cue->outcome);
            shown.reason = scratch_printf("%s", cue->result->reason ? cue->result->reason : "");
        }
    }
    return shown;
}

TEST_EACH(a_path_is_the_one_that_a_route_then_takes, 4) {
    struct random random = random_stream((uint64_t)index, "query", "path");
    troupe_session *session = open_text(house);
    int64_t count = 0;
    for (int i = 0; i < 25; i++) {
        troupe_path_query query = {.from.name = PICK(&random, "ann", "bob", "cart")};
        query.to = random_place(&random);
        query.near_mm = 700 * (int64_t)random_below(&random, 3);
        const troupe_path_answer *answer = ask_path(session, query);
        const char *json =
            scratch_printf("{\"route\": \"%s\", \"to\": %s, \"near\": %.1f, \"speed\": 5}",
                           query.from.name, json_of(query.to), (double)query.near_mm / 1e3);
        struct shown shown = obey(session, &count, json);
        struct shown told = {0};
        for (size_t k = 0; answer->path.length_mm && k < answer->path.point_count; k++)
            add_point(&told, answer->path.points[k]);
        REQUIRE(!strcmp(shown.outcome, answer->reachable ? "done" : "unreachable") &&
                    told.count == shown.count &&
                    !memcmp(told.points, shown.points, sizeof told.points) &&
                    !shown.link == !answer->crossing_count,
                "%s", json);
    }
    hosts_close(session);
}

TEST(a_path_between_points_has_its_links_and_length) {
    troupe_session *session = open_text(house);
    const troupe_path_answer *answer = ask_path(
        session, (troupe_path_query){.from = floor_at(1500, 500), .to = floor_at(8500, 500)});
    ck_assert(answer->reachable && answer->path.length_mm == 7000 && answer->crossing_count == 1);
    ck_assert_str_eq(answer->crossings[0].link, "sill");
    ck_assert_int_eq(answer->path.points[answer->crossings[0].point].x, 3500);
    ck_assert_int_eq(answer->path.points[answer->crossings[0].point + 1].x, 5500);
    answer = ask_path(session, (troupe_path_query){.from = floor_at(1500, 500),
                                                   .to = floor_at(11500, 500),
                                                   .like = "bob"});
    ck_assert(!answer->reachable && !answer->path.point_count);
    hosts_close(session);
}

TEST_EACH(a_fit_is_what_spawn_or_place_then_finds, 3) {
    struct random random = random_stream((uint64_t)index, "query", "fit");
    troupe_session *session = open_text(house);
    int64_t count = 0;
    int fitted = 0;
    for (int i = 0; i < 50; i++) {
        const char *name = PICK(&random, "table", "cart");
        troupe_fit_query query = {.to = random_place(&random)};
        *(i % 2 ? &query.like : &query.entity) = name;
        query.facing = (troupe_maybe){i % 3 != 0, 1000 * (int64_t)random_below(&random, 360)};
        const troupe_fit_answer *answer = ask_fit(session, query);
        const char *face = scratch_printf(", \"face\": %d", (int)(query.facing.value / 1000));
        const char *json = scratch_printf("{%s: \"%s\", \"to\": %s%s}",
                                          query.like ? "\"spawn\": \"new\", \"like\"" : "\"place\"",
                                          name, json_of(query.to), query.facing.set ? face : "");
        struct shown shown = obey(session, &count, json);
        const char *blocker = strstr(shown.reason, " is blocked by ");
        REQUIRE(answer->fits ? !strcmp(shown.outcome, "done")
                             : blocker && !strcmp(blocker + 15, answer->blocked_by),
                "%s: %s", json, shown.reason);
        fitted += answer->fits;
    }
    ck_assert(fitted > 5 && fitted < 45);
    hosts_close(session);
}

TEST(sight_lists_all_in_view_before_the_first_tick_and_after) {
    troupe_session *session = open_text(house);
    ck_assert_str_eq(ask_sight(session, "ann", NULL),
                     "ann>cup 2000; ann>bob 3000; ann>cart 3808; ");
    hosts_frame(session, 0, NULL);
    hosts_frame(session, 1, NULL);
    ck_assert_str_eq(ask_sight(session, NULL, "bob"), "ann>bob 3000!; ");
    ck_assert_str_eq(ask_sight(session, "ann", "cup"), "ann>cup 2000; ");
    ck_assert_str_eq(ask_sight(session, "ann", "cy"), "");
    ck_assert_str_eq(ask_sight(session, "bob", NULL), "");
    hosts_close(session);
}

TEST(a_bad_query_is_refused_and_does_no_harm) {
    troupe_session *session = open_text(house);
    const troupe_fit_answer *fit = NULL;
    const troupe_path_answer *path = NULL;
    troupe_error error;
    int64_t count = 0;
    obey(session, &count, "{\"remove\": \"cup\"}");
    ck_assert_str_eq(ask_sight(session, "ann", "cup"), "cup does not exist");
    REQUIRE_CONTAINS(ask_sight(session, "anne", NULL), "did you mean \"ann\"");
    REQUIRE_CONTAINS(ask_sight(session, NULL, NULL), "needs \"watcher\"");
    troupe_fit_query both = {.size = sizeof both, .like = "cart", .entity = "cart"};
    ck_assert_int_eq(troupe_query_fit(session, &both, &fit, &error), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "either");
    troupe_path_query far = {.size = sizeof far, .to.at.x = INT32_MAX};
    ck_assert_int_eq(troupe_query_path(session, &far, &path, &error), TROUPE_BAD_INPUT);
    ck_assert_int_eq(troupe_query_path(session, NULL, &path, NULL), TROUPE_BAD_INPUT);
    ck_assert_int_eq(troupe_query_path(NULL, &far, &path, NULL), TROUPE_BAD_INPUT);
    ck_assert_int_eq(troupe_query_fit(session, &both, NULL, NULL), TROUPE_BAD_INPUT);
    ck_assert(!fit && !path);
    ck_assert_str_eq(obey(session, &count, "{\"route\": \"ann\", \"to\": \"cy\"}").outcome, "done");
    hosts_close(session);
}

TEST(answers_follow_a_reload_and_a_load) {
    troupe_session *session = open_text(house);
    troupe_fit_query query = {.like = "cart", .to = floor_at(2000, 2000)};
    ck_assert(ask_fit(session, query)->fits);
    const char *edited = scratch_printf("%s  dee: {at: [2, 2]}\n", house);
    ck_assert(!troupe_reload(session, NULL, edited, NULL, NULL));
    for (int64_t count = 0; count < 6; count++)
        hosts_frame(session, count, NULL);
    ck_assert_str_eq(ask_fit(session, query)->blocked_by, "dee");
    troupe_session_def def = {.size = sizeof def};
    troupe_save_handle *save = NULL;
    ck_assert(!troupe_save(session, &save, NULL));
    ck_assert(!troupe_save_bytes(save, &def.load_bytes, &def.load_size, NULL, NULL));
    hosts_close(session);
    session = hosts_open(&def);
    const troupe_fit_answer *answer = ask_fit(session, query);
    ck_assert(answer->tick == 3 && answer->at_us == 100000);
    ck_assert_str_eq(answer->blocked_by, "dee");
    hosts_close(session);
    troupe_save_free(save);
}

/* Some name what does not exist, or never will. */
static void ask_at_random(troupe_session *session, struct random *random) {
    const char *name = PICK(random, "ann", "bob", "cy", "cart", "table", "box", "nobody");
    troupe_path_query path = {.size = sizeof path, .from.name = name, .to = random_place(random)};
    troupe_fit_query fit = {.size = sizeof fit, .to = random_place(random)};
    const troupe_path_answer *path_answer = NULL;
    const troupe_fit_answer *fit_answer = NULL;
    path.near_mm = 600 * (int64_t)random_below(random, 3);
    *(random_below(random, 2) ? &fit.like : &fit.entity) = name;
    troupe_status statuses[] = {troupe_query_path(session, &path, &path_answer, NULL),
                                troupe_query_fit(session, &fit, &fit_answer, NULL)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        REQUIRE(!statuses[i] || statuses[i] == TROUPE_BAD_INPUT, "status %d", (int)statuses[i]);
    ask_sight(session, name, NULL);
}

static troupe_outcome play(const char *log, bool threaded, int queries_a_frame) {
    struct random random = random_stream(1, "query", "any");
    troupe_session_def def = {.size = sizeof def,
                              .text = scratch_printf("%s%s", house, bustle),
                              .log = scratch_path(log),
                              .threaded = threaded};
    troupe_session *session = hosts_open(&def);
    for (int64_t count = 0, ended = false; !ended; count++) {
        for (int i = 0; i < queries_a_frame; i++)
            ask_at_random(session, &random);
        /* The simulation's thread checks this while the next queries are asked. */
        ck_assert(!threaded || count > 200 ||
                  !troupe_send(session, "{\"set\": \"ann\", \"add\": {\"no\": 1}}", 0, NULL));
        ended = hosts_frame(session, count, NULL)->ended;
    }
    return hosts_close(session);
}

/* Each thread's records are in order, but the recorder mixes them as they come. */
static struct bytes records_in(const char *name, enum record_source source) {
    struct span file = scratch_read_bytes(name);
    struct bytes log = {0};
    struct bytes records = {0};
    bytes_append(&log, file.data, file.size);
    struct bytes all = sessions_decompress(&log);
    struct span rest = bytes_span(&all);
    for (struct record record; !record_take(&rest, &record);)
        if (record_source_of(record.kind) == source)
            bytes_append(&records, record.whole.data, record.whole.size);
    bytes_release(&all);
    bytes_release(&log);
    return records;
}

TEST(queries_change_no_hash_and_no_record) {
    uint64_t hash = play("quiet.trp", false, 0).hash;
    ck_assert(play("asked.trp", false, 2).hash == hash);
    for (int source = 0; source <= RECORD_OF_CONTENT; source++) {
        struct bytes quiet = records_in("quiet.trp", (enum record_source)source);
        struct bytes asked = records_in("asked.trp", (enum record_source)source);
        REQUIRE(span_equal(bytes_span(&quiet), bytes_span(&asked)), "source %d differs", source);
        ck_assert(source != RECORD_OF_SIM || quiet.size > 2000);
        bytes_release(&quiet);
        bytes_release(&asked);
    }
    ck_assert(play("threaded.trp", true, 2).hash == hash);
}
