/* Snapshots that someone has edited, and given the right hash. Each is refused, or runs on. */
#include "runtime/sessions.h"
#include "sim/state/journal.h"
#include "sim/stepper.h"

/* A snapshot's rows, open for editing. */
struct edit {
    struct pool pool;
    struct arena arena;
    struct journal journal;
    VEC(struct row *) rows;
    struct keyframe keyframe;
    struct mark mark;
    struct bytes changes, sealed;
    /* The values in the rows, as likely wrong ones for other places. */
    VEC(int64_t) numbers;
    VEC(const char *) texts;

    struct span original;
    void (*change)(struct edit *edit);
    struct random *random;
};

static void add_row(struct edit *edit, struct row_key key, const void *fields) {
    struct row *row = journal_add(&edit->journal, key);
    journal_set_all(&edit->journal, row, fields);
    VEC_PUSH(&edit->pool, &edit->rows, row);
}

static void open_change_and_seal(void *context) {
    struct edit *edit = context;
    struct error error;
    for (struct record record; !record_take(&edit->original, &record);) {
        union record_value value;
        REQUIRE_OK(record_get(&record, &edit->arena, &value, &error), error);
        if (record.kind == RECORD_KEYFRAME)
            edit->keyframe = value.keyframe;
        if (record.kind == RECORD_TICK)
            edit->mark = value.mark;
        if (record.kind == RECORD_SAVED)
            VEC_PUSH(&edit->pool, &edit->rows,
                     journal_load(&edit->journal, journal_key_of(&edit->journal, &value.change),
                                  value.change.cells, &edit->arena));
    }
    edit->change(edit);
    journal_flush(&edit->journal);
    edit->keyframe.state_hash = edit->journal.hash;
    edit->keyframe.rows = edit->journal.row_count;
    record_put(&edit->sealed, RECORD_KEYFRAME, &edit->keyframe);
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        LIST_EACH (row, &edit->journal.rows[table], struct row, in_table) {
            journal_put_row(&edit->journal, row, &edit->sealed);
        }
    }
    record_put(&edit->sealed, RECORD_TICK, &edit->mark);
}

static enum status restore_edited(struct stepper *stepper, struct span snapshot,
                                  void (*change)(struct edit *edit), struct random *random,
                                  struct error *error) {
    struct edit edit = {.original = snapshot, .change = change, .random = random};
    edit.arena.pool = edit.journal.pool = &edit.pool;
    edit.journal.out = &edit.changes;
    REQUIRE_OK(pool_run(&edit.pool, open_change_and_seal, &edit, error), *error);
    enum status status = stepper_restore(stepper, bytes_span(&edit.sealed), error);
    journal_release(&edit.journal);
    pool_release(&edit.pool);
    bytes_release(&edit.changes);
    bytes_release(&edit.sealed);
    return status;
}

/* ---- Chosen edits, to the busy scenario at 1.5 s. Ann then holds the cup and plays a clip with
 * events to come, and the guard walks. */

static struct row *row_of(struct edit *edit, enum table table, const char *entity) {
    LIST_EACH (row, &edit->journal.rows[table], struct row, in_table) {
        if (text_equal(row->key.entity, entity))
            return row;
    }
    ck_abort_msg("%s has no row in %s", entity, tables[table].name);
}

#define EDIT(name, ...)                                                                            \
    static void name(struct edit *edit) {                                                          \
        struct journal *journal = &edit->journal;                                                  \
        __VA_ARGS__;                                                                               \
    }
#define ROW(table, entity) row_of(edit, TABLE_##table, entity)

EDIT(cycle, journal_set_text(journal, ROW(ENTITIES, "ann"), FIELD_ENTITY_PARENT, "cup"))
EDIT(no_kind, journal_set_text(journal, ROW(ENTITIES, "ann"), FIELD_ENTITY_LIKE, "ghost"))
EDIT(no_door, journal_remove(journal, ROW(DOORS, "door_1")))
EDIT(no_session, journal_remove(journal, ROW(SESSION, NULL)))
EDIT(no_lane, journal_remove(journal, ROW(WAITS, "ann")))
EDIT(no_owner, journal_remove(journal, ROW(INTERACTIONS, "ann")))
EDIT(far_step, journal_set_int(journal, ROW(WAITS, "ann"), FIELD_WAIT_STEP, 99))
EDIT(no_program,
     journal_set_text(journal, ROW(INTERACTIONS, "ann"), FIELD_INTERACTION_NAME, "gone"))
EDIT(no_roles,
     journal_set(journal, ROW(INTERACTIONS, "ann"), FIELD_INTERACTION_ROLES, &(struct bindings){0}))
EDIT(no_points, journal_set(journal, ROW(ROUTES, "guard"), FIELD_ROUTE_POINTS, &(struct points){0}))
EDIT(short_step, journal_set_int(journal, ROW(WAITS, "guard"), FIELD_WAIT_UNTIL, 1500001))
EDIT(overdue, journal_set_int(journal, ROW(TIMERS, "shard"), FIELD_TIMER_DUE, 5))
EDIT(born_twice, journal_set_bool(journal, ROW(ENTITIES, "shard"), FIELD_ENTITY_UNBORN, false))
EDIT(no_clip, journal_set(journal, ROW(WAITS, "ann"), FIELD_WAIT_EVENTS,
                          &(struct events){&(struct event){.controller = 7}, 1}))
EDIT(entity_gate, journal_set(journal, ROW(WAITS, "ann"), FIELD_WAIT_GATE,
                              &(struct channel){.entity = "ann", .mask = 1}))
EDIT(late_walker, journal_set_bool(journal, ROW(WAITS, "guard"), FIELD_WAIT_LATE, true))
EDIT(far_ticket, journal_set_int(journal, ROW(WAITS, "ann"), FIELD_WAIT_TICKET, -999999))
EDIT(twice, (void)journal; add_row(edit, ROW(VARS, "ann")->key, ROW(VARS, "ann")->fields))
EDIT(far_tick, (void)journal; edit->keyframe.tick = edit->mark.tick = INT64_C(1) << 52)

static const struct {
    void (*change)(struct edit *edit);
    const char *says;
} chosen[] = {
    {cycle, "its parents form a cycle"},
    {no_kind, "entities, for ann: the scenario does not define"},
    {no_door, "lacks the door door_1"},
    {no_session, "not of any session's tick"},
    {no_lane, "it lacks a lane"},
    {no_owner, "its interaction is not running"},
    {far_step, "is not on that lane"},
    {no_program, "no such interaction"},
    {no_roles, "its roles"},
    {no_points, "its course is malformed"},
    {short_step, "a walk does not match its step"},
    {overdue, "it is overdue"},
    {born_twice, "nothing is waiting for its spawn"},
    {no_clip, "a lane has a number out of range"},
    {entity_gate, "a lane has a number out of range"},
    {late_walker, "a lane has a number out of range"},
    {far_ticket, "a lane has a number out of range"},
    {twice, "two rows have one key"},
    {far_tick, "not of any session's tick"},
};

TEST_EACH(rows_that_do_not_fit_are_refused_with_the_reason, COUNT_OF(chosen)) {
    struct content *content = sessions_compile(busy_scenario);
    struct stepper stepper = stepper_start(content, content->seed);
    struct error error;
    stepper_run_to(&stepper, 45);
    ck_assert_int_eq(
        restore_edited(&stepper, stepper_save(&stepper), chosen[index].change, NULL, &error),
        STATUS_DAMAGED);
    REQUIRE_CONTAINS(error.message, chosen[index].says);
    stepper_release(&stepper);
    content_destroy(content);
}

TEST(a_snapshot_that_is_cut_short_is_damaged_and_one_with_unknown_state_is_newer) {
    static const uint8_t no_cells[] = {0xbf, 0xff};
    static const uint8_t field_999[] = {0xbf, 0x19, 0x03, 0xe7, 0x01, 0xff};
    const struct change unknown[] = {
        {.table = TABLE_COUNT, .cells = {no_cells, sizeof no_cells}},
        {.table = TABLE_ENTITIES, .entity = "zed", .cells = {field_999, sizeof field_999}}};
    struct content *content = sessions_compile(busy_scenario);
    struct stepper stepper = stepper_start(content, content->seed);
    struct error error;
    stepper_run_to(&stepper, 45);
    for (struct span cut = stepper_save(&stepper); --cut.size;)
        REQUIRE(stepper_restore(&stepper, cut, &error) == STATUS_DAMAGED, "cut at %zu", cut.size);
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        stepper_save(&stepper);
        record_put(&stepper.snapshot, RECORD_SAVED, &unknown[i]);
        ck_assert_int_eq(stepper_restore(&stepper, bytes_span(&stepper.snapshot), &error),
                         STATUS_NEWER);
    }
    stepper_release(&stepper);
    content_destroy(content);
}

/* ---- Random edits */

static void gather(struct edit *edit, const struct type *type, const void *value) {
    if (type_is_default(type, value))
        return;
    if (type->form == FORM_INT)
        VEC_PUSH(&edit->pool, &edit->numbers, *(const int64_t *)value);
    if (type->form == FORM_TEXT)
        VEC_PUSH(&edit->pool, &edit->texts,
                 pool_copy_text(&edit->pool, *(const char *const *)value));
    for (size_t i = 0; type->members && i < type->count; i++)
        gather(edit, type->members[i].type, (const char *)value + type->members[i].offset);
}

static int64_t wrong_number(struct edit *edit, int64_t right) {
    const int64_t most = (INT64_C(1) << 53) - 1;
    const int64_t numbers[] = {
        0,
        right + 1,
        right - 1,
        -right,
        random_between(edit->random, 1, 9),
        random_between(edit->random, 0, 30 * SECOND_US),
        most >> random_below(edit->random, 30),
        -most,
        edit->numbers.items[random_below(edit->random, edit->numbers.count)]};
    return fixed_clamp(numbers[random_below(edit->random, COUNT_OF(numbers))], -most, most);
}

static const char *wrong_text(struct edit *edit) {
    const char *other = edit->texts.items[random_below(edit->random, edit->texts.count)];
    return PICK(edit->random, NULL, "", "ghost", other, other, other, other);
}

static struct point wrong_point(struct edit *edit, struct point right) {
    return point_make(wrong_number(edit, right.x), wrong_number(edit, right.y),
                      wrong_number(edit, right.z));
}

static void spoil(struct edit *edit, const struct type *type, void *value);

/* It prefers a member that is in use. */
static void spoil_member(struct edit *edit, const struct type *type, void *value) {
    const struct member *member = NULL;
    for (int tries = 0; tries < 6; tries++) {
        member = &type->members[random_below(edit->random, type->count)];
        if (!type_is_default(member->type, (char *)value + member->offset))
            break;
    }
    if (member->key < FIRST_NOTE_KEY)
        spoil(edit, member->type, (char *)value + member->offset);
}

static void spoil_list(struct edit *edit, const struct type *item, void *value) {
    struct any_list list = type_list(value);
    char *items = arena_alloc(&edit->arena, list.count + 1, item->size);
    if (list.count)
        memcpy(items, list.items, list.count * item->size);
    list = (struct any_list){items, list.count + (random_below(edit->random, 4) == 0)};
    if (list.count && random_below(edit->random, 4) == 0)
        list.count--;
    else if (list.count)
        spoil(edit, item, items + random_below(edit->random, list.count) * item->size);
    memcpy(value, &list, sizeof list);
}

static struct value wrong_value(struct edit *edit) {
    static const struct value items[] = {{.kind = VALUE_ENTITY, .text = "ann"},
                                         {.kind = VALUE_ENTITY, .text = "nobody"},
                                         {.kind = VALUE_TEXT, .text = "text"}};
    size_t choice = (size_t)random_below(edit->random, 2 * COUNT_OF(items));
    return choice % 2 ? items[choice / 2]
                      : (struct value){.kind = VALUE_LIST, .list = {items, choice / 2}};
}

static void spoil(struct edit *edit, const struct type *type, void *value) {
    struct maybe_int *maybe = value;
    struct maybe_point *place = value;
    bool coin = random_below(edit->random, 2);
    if (type->form == FORM_INT)
        *(int64_t *)value = type->names ? (int64_t)random_below(edit->random, type->count)
                                        : wrong_number(edit, *(int64_t *)value);
    else if (type->form == FORM_MAYBE_INT)
        *maybe = (struct maybe_int){coin, coin ? wrong_number(edit, maybe->value) : 0};
    else if (type->form == FORM_BOOL)
        *(bool *)value = !*(bool *)value;
    else if (type->form == FORM_TEXT)
        *(const char **)value = wrong_text(edit);
    else if (type->form == FORM_POINT)
        *(struct point *)value = wrong_point(edit, *(struct point *)value);
    else if (type->form == FORM_MAYBE_POINT)
        *place = (struct maybe_point){coin, wrong_point(edit, place->value)};
    else if (type->form == FORM_VALUE)
        *(struct value *)value =
            coin ? (struct value){.kind = VALUE_NUMBER, .number = wrong_number(edit, 0)}
                 : wrong_value(edit);
    else if (type->form == FORM_LIST || type->form == FORM_POINTS)
        spoil_list(edit, type->item ? type->item : &type_point, value);
    else if (type->form == FORM_STRUCT)
        spoil_member(edit, type, value);
}

static void spoil_row(struct edit *edit) {
    ENSURE(edit->rows.count);
    size_t place = (size_t)random_below(edit->random, edit->rows.count);
    struct row *row = edit->rows.items[place];
    const struct type *type = tables[row->key.table].fields;
    void *fields = memcpy(arena_alloc(&edit->arena, 1, type->size), row->fields, type->size);
    struct row_key key = row->key;
    uint64_t choice = random_below(edit->random, 16);
    if (choice == 0)
        key.entity = wrong_text(edit);
    else if (choice == 1)
        key.name = wrong_text(edit);
    else if (choice == 2)
        key.id = wrong_number(edit, key.id);
    else if (choice == 3)
        key.index = wrong_number(edit, key.index);
    else
        spoil(edit, type, fields);
    if (choice != 4)
        add_row(edit, key, fields);
    if (choice < 4 && random_below(edit->random, 2))
        return; /* the row is there under both keys */
    journal_remove(&edit->journal, row);
    edit->rows.items[place] = edit->rows.items[--edit->rows.count];
}

static void spoil_rows(struct edit *edit) {
    VEC_PUSH(&edit->pool, &edit->numbers, edit->mark.tick);
    for (size_t i = 0; i < edit->rows.count; i++) {
        const struct row *row = edit->rows.items[i];
        gather(edit, tables[row->key.table].fields, row->fields);
        gather(edit, &type_text, (const void *)&row->key.entity);
    }
    edit->keyframe.foreign = random_below(edit->random, 4) == 0;
    do
        spoil_row(edit);
    while (edit->rows.count && random_below(edit->random, 3) == 0);
}

/* Cancels, removes and locks, since those read the most of what a step has left in the rows. */
static const char *provocation(const struct content *content, struct random *random) {
    const char *name = content->cast.items[random_below(random, content->cast.count)].name;
    uint64_t choice = random_below(random, 16);
    if (choice == 0)
        return scratch_printf("{\"remove\":\"%s\",\"now\":true}", name);
    if (choice == 1 && content->doors.count)
        return scratch_printf("{\"door\":\"%s\",\"open\":false,\"locked\":true,\"now\":true}",
                              content->doors.items[0].name);
    return choice < 6 ? scratch_printf("{\"cancel\":\"%s\"}", name) : NULL;
}

static void run_on(struct stepper *stepper, struct random *random) {
    struct error error;
    int64_t calm = random_between(random, 0, 20);
    for (int64_t tick = 0; tick < 40; tick++) {
        const char *command = tick < calm ? NULL : provocation(stepper->def.content, random);
        REQUIRE_OK(stepper_try_tick(stepper, command, &error), error);
    }
    REQUIRE_OK(sim_finish(stepper->sim, &stepper->log, &error), error);
}

/* Ann follows, waits and arrives; cy follows something claimed, and gives up on a second route. */
static const char chase_scenario[] =
    "troupe: 1\nduration: 14\ntick_rate: 10\nclips: {hug: {length: 2}}\n"
    "objects: {cart: {at: [0, 6], parts: [seat]}}\n"
    "actors: {ann: {speed: 3}, bob: {at: [5, 0]}, cy: {at: [0, 2]}}\n"
    "interactions:\n"
    "  greet: {roles: [a, b], steps: [{route: a, to: b, near: 0.5, for: 12}, {wait: a, for: 2},\n"
    "    {play: {a: hug, b: hug}}]}\n"
    "  ride: {roles: [a], steps: [{claim: cart.any, as: s}, {route: a, to: s}, {wait: a, for: 3},\n"
    "    {route: a, to: [50, 0], for: 3}]}\n"
    "script: [{route: bob, to: [12, 0]}, {wait: bob, for: 3}, {route: cart, to: [4, 6]},\n"
    "  {do: greet, with: {a: ann, b: bob}}, {do: ride, with: {a: cy}}]\n";

static struct content *scenario_for(int seed) {
    if (seed % 12 == 11)
        return sessions_compile(chase_scenario);
    if (seed % 4 == 0)
        return sessions_compile(busy_scenario);
    return seed % 16 == 1 ? stepper_load_example("starter/game.yaml")
                          : stepper_load_random((uint64_t)seed);
}

TEST_EACH(a_snapshot_with_random_edits_is_refused_or_runs_on, 24) {
    enum { MOMENTS = 20, EDITS = 15 };
    struct content *content = scenario_for(index);
    struct stepper source = stepper_start(content, content->seed);
    struct stepper edited = stepper_start(content, content->seed);
    struct random random = random_stream((uint64_t)index, NULL, "edits");
    int64_t stride = session_ticks_for(content, content->duration_us).value / MOMENTS + 1;
    int refused = 0;
    for (int i = 0; i < MOMENTS * EDITS; i++) {
        struct error error;
        if (i % EDITS == 0)
            stepper_run_to(&source, i / EDITS * stride + random_between(&random, 1, stride));
        enum status status =
            restore_edited(&edited, stepper_save(&source), spoil_rows, &random, &error);
        REQUIRE(!status || status == STATUS_DAMAGED, "edit %d: %s", i, error.message);
        refused += status != STATUS_OK;
        if (!status)
            run_on(&edited, &random);
    }
    ck_assert(refused > MOMENTS * EDITS / 10 && refused < MOMENTS * EDITS * 9 / 10);
    stepper_release(&source);
    stepper_release(&edited);
    content_destroy(content);
}
