/* Findings of a broken `never`: its witness, and what made each part of that true.
 *
 * Invariants are judged on the simulation's timeline. So this follows causes, and not the blockers
 * that chain.c follows: how late the renderer showed something makes no difference. */
#include "apps/explain/explainer.h"
#include "base/decimal.h"
#include "record/value.h"
#include "record/writer.h"

enum { MOST_FACTS = 8, MOST_HOPS = 3, MOST_CARRIERS = 4 };

struct breach {
    struct explainer *explainer;
    int64_t at_us, tick, last_op;
    struct map traced; /* the operations whose causes have been noted */
    struct map placed; /* the entities whose last moves have been noted */
};

/* Returns the record of the invariant, from the tick that holds its time; or NULL after damage. */
static const struct invariant *read_record(struct explainer *explainer, const char *name,
                                           int64_t tick) {
    struct log_reader *reader = explainer->subject->reader;
    struct invariant *invariant = POOL_NEW(explainer->pool, struct invariant);
    struct log_batch batch = {.mark.tick = -1};
    struct error error;
    int64_t keyframe = 0;
    enum status status = log_reader_seek(reader, tick - 1, &keyframe, &error);
    while (!status && !batch.end && batch.mark.tick <= tick) {
        status = log_reader_next(reader, &batch, &error);
        for (size_t i = 0; !status && i < batch.records.count; i++) {
            if (batch.records.items[i].kind != RECORD_INVARIANT)
                continue;
            struct invariant read;
            status = record_get(&batch.records.items[i], &explainer->arena, &read, &error);
            if (!status && read.kind == INVARIANT_NEVER && text_equal(read.name, name)) {
                type_copy(explainer->pool, &type_invariant, invariant, &read);
                return invariant;
            }
        }
    }
    if (status && status != STATUS_DAMAGED)
        pool_fail_with(explainer->pool, &error);
    return NULL;
}

static int64_t line_of(const struct breach *breach, const char *name) {
    const struct content *content = explain_content(breach->explainer, breach->tick);
    for (size_t i = 0; content && i < content->invariants.count; i++) {
        if (!text_equal(content->invariants.items[i].name, name))
            continue;
        struct place at = content_place(content, content->invariants.items[i].written);
        return explainer_error_line(breach->explainer, at.file, at.line, breach->tick);
    }
    return 0;
}

/* Both searches read `ops`, since `changes` lacks a write that is undone within its tick. A clip's
 * event is emitted before it is due, so they go by time, and not by the operations' numbers. */
#define OPS_OF_ENTITY                                                                              \
    "FROM op_entities CROSS JOIN ops USING (session, op) WHERE session = ?1 AND entity = ?2 "      \
    "AND op <= ?3 AND sim_ms <= ?4 AND NOT withdrawn "
#define THE_LATEST "ORDER BY sim_ms DESC, op DESC LIMIT 1"

static struct explain_op last_write(const struct breach *breach, const struct fact *fact) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        breach->explainer,
        "SELECT op " OPS_OF_ENTITY "AND actor = ?2 AND (kind = 'spawn' OR kind = 'vars' AND EXISTS "
        "(SELECT 1 FROM json_each(detail, '$.vars') WHERE value ->> 'name' = ?5)) " THE_LATEST,
        cell_text(fact->entity), cell_integer(breach->last_op), cell_milli(breach->at_us),
        cell_text(fact->var));
    bool found = explainer_step(breach->explainer, row);
    return explain_load_op(breach->explainer, found ? sqlite3_column_int64(row, 0) : 0);
}

/* A motion that only begins at the breach has not moved anything yet. */
static struct explain_op last_move(const struct breach *breach, const char *entity) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        breach->explainer,
        "SELECT op " OPS_OF_ENTITY "AND CASE WHEN kind = 'arb' THEN EXISTS (SELECT 1 "
        "FROM json_each(detail, '$.controllers') WHERE value ->> 'actor' = ?2 AND value ->> "
        "'moves' "
        "NOT NULL AND sim_ms + coalesce(value ->> 'start_ms', 0) < ?4) "
        "WHEN actor IS NOT ?2 THEN 0 WHEN kind IN ('route', 'move') THEN sim_ms < ?4 "
        "WHEN kind = 'place' THEN detail ->> 'at' NOT NULL "
        "ELSE kind IN ('parent', 'spawn', 'remove') END " THE_LATEST,
        cell_text(entity), cell_integer(breach->last_op), cell_milli(breach->at_us));
    bool found = explainer_step(breach->explainer, row);
    return explain_load_op(breach->explainer, found ? sqlite3_column_int64(row, 0) : 0);
}

/* Notes what asked for an operation, and then for whatever that was a reaction to. */
static void note_causes(struct breach *breach, struct explain_op op) {
    struct explainer *explainer = breach->explainer;
    for (int hop = 0; op.id && !map_get(&breach->traced, (uint64_t)op.id); hop++) {
        map_put(explainer->pool, &breach->traced, (uint64_t)op.id, breach);
        if (hop)
            explainer_note(explainer, "after", op.id, op.line, "%s at %s",
                           explain_op_title(explainer, &op),
                           explainer_moment(explainer, op.sim_us));
        int64_t earlier = explain_note_origin(explainer, "asked", &op);
        if (hop == MOST_HOPS)
            return;
        op = explain_load_op(explainer, earlier ? earlier : op.cause);
    }
}

/* `done` is "set" or "moved". The latest such operation is the one to trace. */
static void note_op(struct breach *breach, const char *done, struct explain_op op) {
    struct explainer *explainer = breach->explainer;
    if (!op.id && explainer->start.tick)
        explain_note_past(explainer, done, "that is");
    else if (!op.id)
        explainer_note(explainer, done, 0, 0, "by nothing since the start");
    if (!op.id)
        return;
    explainer_note(explainer, done, op.id, op.line, "at %s by %s%s",
                   explainer_moment(explainer, op.sim_us), explain_op_title(explainer, &op),
                   explain_op_within(explainer, &op));
    if (op.sim_us >= explain_load_op(explainer, explainer->finding->op).sim_us)
        explainer->finding->op = op.id;
    note_causes(breach, op);
}

static const char *as_json(struct explainer *explainer, const struct type *type,
                           const void *value) {
    json_put(&explainer->scratch, type, value);
    return explainer_format(explainer, "%s", "");
}

/* Returns ", changing by 0.5 a second", or "" if the variable has no rate. */
static const char *rate_of(const struct breach *breach, const struct fact *fact) {
    char rate[DECIMAL_TEXT_SIZE];
    const struct world_sample *world =
        explain_world(breach->explainer, WORLD_DECIDED, breach->at_us);
    const struct var *var =
        text_equal(fact->entity, WORLD_NAME) ? vars_find(world->vars, fact->var) : NULL;
    for (size_t i = 0; !var && i < world->entities.count; i++)
        if (text_equal(world->entities.items[i].name, fact->entity))
            var = vars_find(world->entities.items[i].vars, fact->var);
    if (!var || !var->trend.rate.value)
        return "";
    return explainer_format(breach->explainer, ", changing by %s a second",
                            decimal_format(var->trend.rate.value, TREND_RATE_PLACES, rate));
}

static void note_variable(struct breach *breach, const struct fact *fact) {
    struct explainer *explainer = breach->explainer;
    const char *value = as_json(explainer, &type_value, &fact->value);
    explainer_note(explainer, "value", 0, 0, "%s.%s was %s%s", fact->entity, fact->var, value,
                   rate_of(breach, fact));
    note_op(breach, "set", last_write(breach, fact));
}

/* What is carried goes wherever its carrier does. */
static void note_moves(struct breach *breach, const char *entity) {
    struct explainer *explainer = breach->explainer;
    for (int depth = 0; depth < MOST_CARRIERS && !map_get_text(&breach->placed, entity); depth++) {
        map_put_text(explainer->pool, &breach->placed, entity, breach);
        note_op(breach, "moved", last_move(breach, entity));
        const struct entity_sample *sample =
            explain_sample(explainer, WORLD_DECIDED, entity, breach->at_us);
        if (!sample || !sample->fields.parent)
            return;
        explainer_note(explainer, "where", 0, 0, "%s was carried by %s", entity,
                       sample->fields.parent);
        entity = pool_copy_text(explainer->pool, sample->fields.parent);
    }
}

static void note_place(struct breach *breach, const struct fact *fact) {
    struct explainer *explainer = breach->explainer;
    const char *where = "did not exist";
    const char *negation = fact->negated ? "not " : "";
    if (fact->at.set)
        where = explainer_format(explainer, "was at %s",
                                 as_json(explainer, &type_point, &fact->at.value));
    if (fact->at.set && fact->zone)
        where = explainer_format(explainer, "%s, %sin the zone %s", where, negation, fact->zone);
    else if (fact->at.set && fact->near)
        where = explainer_format(explainer, "%s, %snear %s", where, negation, fact->near);
    explainer_note(explainer, "where", 0, 0, "%s%s%s %s", fact->entity, fact->part ? "." : "",
                   fact->part ? fact->part : "", where);
    note_moves(breach, fact->entity);
}

static void note_witness(struct breach *breach, struct facts witness) {
    for (size_t i = 0; i < witness.count && i < MOST_FACTS; i++)
        if (witness.items[i].entity)
            (witness.items[i].var ? note_variable : note_place)(breach, &witness.items[i]);
    if (witness.count > MOST_FACTS)
        explainer_note(breach->explainer, "...", 0, 0, "and %zu more, which --json lists",
                       witness.count - MOST_FACTS);
}

/* The operations of one interaction all lead back to the same request. */
static void drop_repeated_requests(struct explainer *explainer) {
    struct explain_finding *finding = explainer->finding;
    struct map said = {0};
    size_t kept = 0;
    for (size_t i = 0; i < finding->notes.count; i++) {
        struct explain_note note = finding->notes.items[i];
        if (text_equal(note.label, "asked") && map_get_text(&said, note.text) && !note.source)
            continue;
        map_put_text(explainer->pool, &said, note.text, finding);
        finding->notes.items[kept++] = note;
    }
    finding->notes.count = kept;
}

static void advise_shrinking(const struct breach *breach) {
    struct explainer *explainer = breach->explainer;
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT count(*) FROM inputs WHERE session = ?1 AND tick <= ?2 AND origin = 'client'",
        cell_integer(breach->tick));
    int64_t count = explainer_step(explainer, row) ? sqlite3_column_int64(row, 0) : 0;
    if (count > 1 && !explainer->start.tick)
        explainer_note(explainer, "inputs", 0, 0,
                       "%" PRId64 " came before it; `troupe shrink` finds those that matter",
                       count);
}

static void report(struct explainer *explainer, const char *name, int64_t at_us, const char *text) {
    char milliseconds[DECIMAL_TEXT_SIZE];
    struct breach breach = {explainer, at_us, .tick = tick_containing(at_us, explainer->tick_rate),
                            .last_op = explain_last_op(explainer, at_us)};
    const struct invariant *record = read_record(explainer, name, breach.tick);
    explainer_add_finding(explainer, "never", 1, "the invariant `%s` was broken at %s", name,
                          explainer_moment(explainer, at_us))
        ->invariant = record;
    explainer_note(explainer, "never", 0, line_of(&breach, name), "%s",
                   text ? text : "its condition held");
    if (record)
        note_witness(&breach, record->witness);
    drop_repeated_requests(explainer);
    advise_shrinking(&breach);
    explainer_note(explainer, "state", 0, 0, "SELECT * FROM state_at(%s)",
                   decimal_format(at_us, 3, milliseconds));
}

void explain_nevers(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row =
        explainer_query(explainer,
                        "SELECT name, at_ms, detail FROM expectations WHERE session = ?1 "
                        "AND kind = 'never' AND NOT passed ORDER BY at_ms, rowid",
                        NULL, 0);
    while (explainer_step(explainer, row)) {
        if (explainer_has_room(explainer, &limit))
            report(explainer, explainer_name(explainer_text(explainer, row, 0)),
                   explainer_time(row, 1).value, explainer_text(explainer, row, 2));
    }
}
