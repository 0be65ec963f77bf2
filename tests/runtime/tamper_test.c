/* Recordings that have been changed on purpose: by a fault, or by being from another release. */
#include "base/text.h"
#include "record/field.h"
#include "runtime/sessions.h"

static struct pool pool;
static struct arena arena = {.pool = &pool};

static void get(const struct record *record, void *value) {
    struct error error;
    REQUIRE_OK(record_get(record, &arena, value, &error), error);
}

static void keep(const struct record *record, struct bytes *out) {
    bytes_append(out, record->whole.data, record->whole.size);
}

static const struct member *nth_field(int index, const struct table_about **table) {
    for (*table = tables; *table < tables + TABLE_COUNT; ++*table) {
        if ((size_t)index < (*table)->fields->count)
            return &(*table)->fields->members[index];
        index -= (int)(*table)->fields->count;
    }
    return NULL;
}

static int count_fields(void) {
    const struct table_about *table = NULL;
    int count = 0;
    while (nth_field(count, &table))
        count++;
    return count;
}

/* Puts one field of one row back to its default, at the end of a tick that had just set it. */
struct fault {
    unsigned field;
    int64_t chosen, seen; /* among the ticks that set it */
    bool is_set;          /* by the tick in hand, and still */
    struct change change;
    int64_t tick;
    struct change spoiled;
};

static bool same_row(const struct change *a, const struct change *b) {
    return a->table == b->table && text_equal(a->entity, b->entity) &&
           text_equal(a->name, b->name) && a->id == b->id && a->index == b->index;
}

static void watch_change(struct fault *fault, const struct record *record) {
    struct change change;
    uint64_t field = 0;
    struct span cell;
    get(record, &change);
    if (change.gone && same_row(&change, &fault->change))
        fault->is_set = false;
    for (bool more = !codec_enter_map(&change.cells);
         more && !codec_take_entry(&change.cells, &field, &cell);) {
        bool is_null = cell.size == 1 && cell.data[0] == 0xf6;
        if (field != fault->field || (is_null && !same_row(&change, &fault->change)))
            continue;
        fault->is_set = !is_null;
        fault->change = change;
    }
}

static void spoil_field(void *context, int64_t tick, const struct record *record,
                        struct bytes *out) {
    struct fault *fault = context;
    if (record->kind == RECORD_CHANGE)
        watch_change(fault, record);
    if (record->kind == RECORD_TICK && fault->is_set && fault->seen++ == fault->chosen) {
        struct bytes cells = {0};
        codec_open_map(&cells);
        codec_put_number(&cells, fault->field);
        bytes_append_text(&cells, "\xf6");
        codec_close_map(&cells);
        fault->tick = tick;
        fault->spoiled = fault->change;
        fault->spoiled.cells = bytes_span(&cells);
        record_put(out, RECORD_CHANGE, &fault->spoiled);
        bytes_release(&cells);
    }
    fault->is_set &= record->kind != RECORD_TICK;
    keep(record, out);
}

static const char *label_of(const struct table_about *table, const struct member *field,
                            const struct change *row) {
    if (field->key == FIELD_VAR_VALUE)
        return scratch_printf("%s.%s", table->prefix, row->name);
    if (row->name)
        return scratch_printf("%s.%s.%s", table->prefix, row->name, field->name);
    if (row->table == TABLE_WAITS)
        return scratch_printf("wait[%d.%d].%s", (int)row->id, (int)row->index, field->name);
    if (row->id)
        return scratch_printf("%s[%d].%s", table->prefix, (int)row->id, field->name);
    return table->prefix ? scratch_printf("%s.%s", table->prefix, field->name) : field->name;
}

static bool is_of_bodies(const struct member *field) {
    return field->key >= FIELD_ENTITY_SOLID && field->key <= FIELD_ENTITY_ENTERED_AT;
}

/* Ann is stopped in a door, and bob crosses a link. */
static const char bodies[] =
    "troupe: 1\nduration: 5\nlevel: {text: \"..+..#..\\n........\\n\"}\n"
    "links: {vault: {from: [4.5, 0.5], to: [6.5, 0.5]}}\n"
    "objects: {bin: {at: [0.5, 1.5], solid: {size: [0.3, 1, 0.3], at: [0, 0.1]}}}\n"
    "actors: {ann: {at: [1.5, 0.5], speed: 1}, bob: {at: [3.5, 0.5]}}\n"
    "script: [{route: ann, to: [3.5, 0.5]}, {route: bob, to: [7.5, 0.5]}, {at: 1, cancel: ann}]\n";

/* Bob waits in a line for any seat, and cy for one of them. */
static const char queues[] =
    "troupe: 1\nduration: 5\nobjects: {sofa: {parts: [left]}}\nactors: {ann: {}, bob: {}, cy: {}}\n"
    "interactions:\n  sit: {roles: [a], steps: [{claim: sofa.any, queue: true, "
    "line: [[2, 0], [4, 0]]}, {wait: a, for: 2}]}\n"
    "  perch: {roles: [a], steps: [{claim: sofa.left, queue: true, line: [[2, 0], [4, 0]]}, "
    "{wait: a, for: 2}]}\n"
    "script: [{do: sit, with: {a: ann}}, {at: 0.5, do: sit, with: {a: bob}}, "
    "{at: 1, do: perch, with: {a: cy}}]\n";

/* A command that waits, and a handler, are each to store an entity. */
static const char holders[] =
    "troupe: 1\nduration: 5\nvars: {line: []}\nclips: {bow: {length: 2, events: {low: 1}}}\n"
    "actors: {ann: {}}\nscript: [{at: 0.5, play: {ann: bow}, events: {low: [{set: world, "
    "append: {line: {entity: ann}}, take: {line: 1}}]}}, {at: 1, set: ann, vars: {a: {entity: "
    "ann}}}]\n";

/* Ann follows bob, and takes him when she gets there, behind his own walk and wait. */
static const char latecomers[] =
    "troupe: 1\nduration: 8\nactors: {ann: {}, bob: {at: [3, 0]}}\n"
    "interactions: {meet: {roles: [a, b], late: [b], steps: [{route: a, to: b, near: 1}, {wait: a, "
    "for: 1, after: b}]}}\n"
    "script: [{do: meet, with: {a: ann, b: bob}}, {route: bob, to: [4, 0]}, {wait: bob, for: 4}]\n";

/* Only a reload sets the fields that keep a clip as it was when it began. */
static struct bytes record_setting(const struct member *field) {
    static const char playing[] = "troupe: 1\nduration: 3\n"
                                  "clips: {bow: {length: %d, events: {low: 0.9}}}\n"
                                  "actors: {ann: {}}\n"
                                  "script: [{play: {ann: bow}, events: {low: [{ui: low}]}}]\n";
    bool reloads = field->key == FIELD_WAIT_CLIPS || field->key == FIELD_WAIT_EVENTS;
    const char *scenario = is_of_bodies(field) ? bodies : busy_scenario;
    if (field->key >= FIELD_WAITER_TICKET && field->key <= FIELD_WAITER_SENT)
        scenario = queues;
    if (field->key >= FIELD_TIMER_APPEND && field->key <= FIELD_INTERACTION_PINS)
        scenario = holders;
    if (field->key == FIELD_WAIT_PURSUIT ||
        (field->key >= FIELD_WAIT_LATE && field->key <= FIELD_WAIT_TICKET))
        scenario = latecomers;
    struct content *content = sessions_compile(reloads ? scratch_printf(playing, 2) : scenario);
    struct session_def def = {.mode = SESSION_SINGLE};
    struct error error;
    if (reloads) {
        def.parent_uid = "00112233445566778899aabbccddeeff";
        def.fork_tick = 10;
        REQUIRE_OK(revision_create(sessions_compile(scratch_printf(playing, 1)), NULL, content,
                                   &def.edit, &error),
                   error);
    }
    struct bytes log = sessions_record(content, def);
    revision_release(def.edit);
    content_destroy(content);
    return log;
}

TEST_EACH(any_one_field_changed_at_any_one_tick_is_named_exactly, count_fields()) {
    const struct table_about *table = NULL;
    const struct member *field = nth_field(index, &table);
    struct bytes log = record_setting(field);
    struct fault fault = {.field = field->key, .chosen = -1};
    struct bytes spoiled = sessions_rewrite(&log, spoil_field, &fault);
    REQUIRE(fault.seen, "the scenario never sets %s.%s", table->name, field->name);
    struct random random = random_stream(1, table->name, field->name);
    fault =
        (struct fault){.field = field->key, .chosen = random_between(&random, 0, fault.seen - 1)};
    bytes_release(&spoiled);
    spoiled = sessions_rewrite(&log, spoil_field, &fault);

    struct divergence *divergence = sessions_replay(&spoiled).divergence;
    REQUIRE(divergence, "%s.%s went unnoticed", table->name, field->name);
    ck_assert_int_eq(divergence->tick, fault.tick);
    ck_assert_uint_eq(divergence->differences.count, 1);
    ck_assert_pstr_eq(divergence->differences.items[0].entity, fault.spoiled.entity);
    ck_assert_str_eq(divergence->differences.items[0].field,
                     label_of(table, field, &fault.spoiled));
    divergence_destroy(divergence);
    bytes_release(&spoiled);
    bytes_release(&log);
    pool_release(&pool);
}

struct release {
    int64_t sequencer, paths, renderer; /* to add to the versions */
    unsigned missing_field;
    int64_t late_op; /* whose start is to be a microsecond later */
};

static void edit_release(void *context, int64_t tick, const struct record *record,
                         struct bytes *out) {
    const struct release *release = context;
    union record_value value;
    (void)tick;
    get(record, &value);
    if (record->kind == RECORD_HEADER) {
        value.header.sequencer += release->sequencer;
        value.header.paths += release->paths;
        value.header.renderer += release->renderer;
    }
    if (record->kind == RECORD_TIMING && value.timing.op == release->late_op)
        value.timing.start_us.value++;
    if (record->kind != RECORD_FIELD || value.field_record.id != release->missing_field)
        record_put(out, (enum record_kind)record->kind, &value);
}

/* As a planner that knew no walls would. */
static enum status go_straight(void *context, const struct path_question *question, struct way *way,
                               struct error *error) {
    struct point *line = context;
    (void)error;
    line[0] = question->from;
    line[1] = question->to;
    way->points = (struct points){line, 2};
    return STATUS_OK;
}

static const char detour[] = "troupe: 1\n"
                             "level: {text: \"...\\n.#.\\n.#.\\n\"}\n"
                             "actors: {ann: {at: [0.5, 2.5]}}\n"
                             "script: [{at: 1, route: ann, to: [2.5, 2.5]}]\n";

static const struct {
    struct release release;
    bool straight;
    int status;
    const char *said;
} releases[] = {
    {{.missing_field = FIELD_ENTITY_SOCKET}, false, 0, "the same decisions and drift"},
    {{0}, true, 1, "route.points"},
    {{.sequencer = -1, .paths = -1, .renderer = -1}, false, 0, "the same decisions and drift"},
    {{.renderer = -1}, true, 1, "route.points"},
    {{.paths = -1}, true, 6, "keep the walker's radius"},
    {{.sequencer = 1}, false, 4, ""},
    {{.late_op = 1}, false, 1, "timing[1].start_ms"},
};

TEST_EACH(a_recording_from_another_release_is_compared_too, COUNT_OF(releases)) {
    struct content *content = sessions_compile(detour);
    struct point line[2];
    struct session_def def = {
        .provider = {releases[index].straight ? go_straight : NULL, NULL, line}};
    struct release release = releases[index].release;
    struct bytes log = sessions_record(content, def);
    struct bytes other = sessions_rewrite(&log, edit_release, &release);
    scratch_write_bytes("other.trp", other.data, other.size);

    struct process replay = TROUPE("replay", "other.trp");
    REQUIRE_EXIT(replay, releases[index].status);
    REQUIRE_CONTAINS(replay.out, releases[index].said);
    json_t *state = sessions_json(TROUPE("state", "other.trp", "--json"));
    ck_assert(NUMBER_AT(state, "entities/ann/at/0") == 2.5);
    bytes_release(&other);
    bytes_release(&log);
    content_destroy(content);
    pool_release(&pool);
}
