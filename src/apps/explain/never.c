/* Findings of a broken `never`: its witness, and what made each part of that true.
 *
 * Invariants are judged on the simulation's timeline. So this follows causes, and not the blockers
 * that chain.c follows: how late the renderer showed something makes no difference. */
#include "apps/explain/explainer.h"
#include "base/decimal.h"
#include "record/writer.h"
#include "store/query.h"

#include <string.h>

enum { MOST_FACTS = 8, MOST_HOPS = 3, MOST_CARRIERS = 4, FIRST_WINDOW_TICKS = 2048 };

struct breach {
    struct explainer *explainer;
    int64_t at_us, tick;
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

struct last_write {
    bool found;
    int64_t op, at_us;
    const char *field, *before, *after;
};

/* Finds the last change to one of the fields, a JSON array, up to the breach. Reading `changes`
 * replays the log, so this looks back over a window that grows. */
static struct last_write find_write(const struct breach *breach, const char *entity,
                                    const char *fields) {
    struct explainer *explainer = breach->explainer;
    for (int64_t last = breach->tick, size = FIRST_WINDOW_TICKS; last >= explainer->start.tick;
         last -= size, size *= 4) {
        sqlite3_stmt *row = EXPLAINER_QUERY(
            explainer,
            "SELECT c.op, coalesce(sim_ms, c.tick * 1000.0 / ?7), field, substr(old, 1, 60), "
            "substr(new, 1, 60) FROM changes c LEFT JOIN ops USING (session, op) "
            "WHERE c.session = ?1 AND entity = ?2 AND c.tick BETWEEN ?3 AND ?4 "
            "AND field IN (SELECT value FROM json_each(?5)) AND coalesce(sim_ms, 0) <= ?6 "
            "ORDER BY c.tick DESC, place DESC LIMIT 1",
            cell_text(entity), cell_integer(last - size + 1), cell_integer(last), cell_text(fields),
            cell_milli(breach->at_us), cell_integer(explainer->tick_rate));
        if (explainer_step(explainer, row))
            return (struct last_write){.found = true,
                                       .op = sqlite3_column_int64(row, 0),
                                       .at_us = explainer_time(row, 1).value,
                                       .field = explainer_text(explainer, row, 2),
                                       .before = explainer_text(explainer, row, 3),
                                       .after = explainer_text(explainer, row, 4)};
    }
    return (struct last_write){0};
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

/* `done` is "set" or "moved". */
static void note_write(struct breach *breach, const char *done, const struct last_write *write,
                       const char *remark) {
    struct explainer *explainer = breach->explainer;
    struct explain_op op = explain_load_op(explainer, write->op);
    if (op.inherited) {
        explain_note_inherited_op(explainer, done, op.inherited);
    } else if (op.id) {
        explainer_note(explainer, done, op.id, op.line, "at %s by %s%s%s",
                       explainer_moment(explainer, op.sim_us), explain_op_title(explainer, &op),
                       explain_op_within(explainer, &op), remark);
        if (op.sim_us >= explain_load_op(explainer, explainer->finding->op).sim_us)
            explainer->finding->op = op.id;
        note_causes(breach, op);
    } else if (!write->found && explainer->start.tick) {
        explain_note_past(explainer, done, "that is");
    } else if (write->at_us) {
        explainer_note(explainer, done, 0, 0,
                       "by %s, with no operation: by a reload, or as the "
                       "needs that an offer satisfies",
                       explainer_moment(explainer, write->at_us));
    } else {
        explainer_note(explainer, done, 0, 0, "by nothing since the start");
    }
}

static const char *as_json(struct explainer *explainer, const struct type *type,
                           const void *value) {
    json_put(&explainer->scratch, type, value);
    return explainer_format(explainer, "%s", "");
}

static void note_variable(struct breach *breach, const struct fact *fact) {
    struct explainer *explainer = breach->explainer;
    const char *value = as_json(explainer, &type_value, &fact->value);
    explainer_note(explainer, "value", 0, 0, "%s.%s was %s", fact->entity, fact->var, value);
    const char *field = explainer_format(explainer, "vars.%s", fact->var);
    const char *trend = explainer_format(explainer, "%s.trend", field);
    const char *fields = as_json(explainer, &type_text, &field);
    fields =
        explainer_format(explainer, "[%s, %s]", fields, as_json(explainer, &type_text, &trend));
    struct last_write write = find_write(breach, fact->entity, fields);
    const char *remark = "";
    if (text_equal(write.field, field))
        remark =
            explainer_format(explainer, "; it had been %s", write.before ? write.before : "null");
    note_write(breach, "set", &write, remark);
    const struct kind *kind = explain_kind_of(explainer, fact->entity, breach->at_us);
    const struct var *declared = kind ? vars_find(kind->declared, fact->var) : NULL;
    if (declared && declared->trend.rate.set && write.at_us < breach->at_us)
        explainer_note(explainer, "", 0, 0, "since then it has changed at its own rate");
}

/* What is carried goes wherever its carrier does. */
static void note_moves(struct breach *breach, const char *entity) {
    struct explainer *explainer = breach->explainer;
    for (int depth = 0; depth < MOST_CARRIERS && !map_get_text(&breach->placed, entity); depth++) {
        map_put_text(explainer->pool, &breach->placed, entity, breach);
        struct last_write write =
            find_write(breach, entity, "[\"exists\", \"at\", \"route.op\", \"parent\"]");
        note_write(breach, "moved", &write, "");
        struct last_write carried = find_write(breach, entity, "[\"parent\"]");
        if (!carried.after)
            return;
        explainer_note(explainer, "where", 0, 0, "%s was carried by %s", entity, carried.after);
        entity = carried.after;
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

static void report(struct explainer *explainer, const char *name, int64_t at_us, const char *text) {
    char milliseconds[DECIMAL_TEXT_SIZE];
    struct breach breach = {explainer, at_us, .tick = tick_containing(at_us, explainer->tick_rate)};
    const struct invariant *record = read_record(explainer, name, breach.tick);
    explainer_add_finding(explainer, "never", 1, "the invariant `%s` was broken at %s", name,
                          explainer_moment(explainer, at_us))
        ->invariant = record;
    explainer_note(explainer, "never", 0, line_of(&breach, name), "%s",
                   text ? text : "its condition held");
    if (record)
        note_witness(&breach, record->witness);
    explainer_note(explainer, "state", 0, 0, "SELECT * FROM state_at(%s)",
                   decimal_format(at_us, 3, milliseconds));
}

void explain_nevers(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row =
        explainer_query(explainer,
                        "SELECT name, at_ms, detail FROM expectations WHERE session = ?1 "
                        "AND kind = 'never' AND NOT passed ORDER BY at_ms, rowid",
                        NULL, 0);
    for (bool is_first = true; explainer_step(explainer, row); is_first = false) {
        if (is_first)
            changes_register(explainer->subject->store);
        if (explainer_has_room(explainer, &limit))
            report(explainer, explainer_name(explainer_text(explainer, row, 0)),
                   explainer_time(row, 1).value, explainer_text(explainer, row, 2));
    }
}
