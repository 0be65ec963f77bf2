/* Who asked for an interaction, or cancelled it. It reports what was recorded, and never guesses.
 */
#include "apps/explain/explainer.h"

enum { MOST_STEPS_SHOWN = 4 };

#define ASKER_COLUMNS                                                                              \
    "asked_by, asked_line, asked_file, asked_hook, asked_in, asked_op, asked_input"

/* A request to start or cancel an interaction, from a row that begins with ASKER_COLUMNS and then
 * has its time. */
struct explain_request {
    const char *by, *hook;
    int64_t line, interaction, op, input, at_us;
    const char *actor, *name; /* of the interaction that was asked for or cancelled */
    bool cancels;
};

static struct explain_request read_request(struct explainer *explainer, sqlite3_stmt *row) {
    return (struct explain_request){
        .by = explainer_text(explainer, row, 0),
        .line = explainer_line(explainer, row, 1, explainer_tick(explainer, row, 7)),
        .hook = explainer_name(explainer_text(explainer, row, 3)),
        .interaction = sqlite3_column_int64(row, 4),
        .op = sqlite3_column_int64(row, 5),
        .input = sqlite3_column_int64(row, 6),
        .at_us = explainer_time(row, 7).value,
        .name = explainer_name(explainer_text(explainer, row, 8)),
        .actor = explainer_name(explainer_text(explainer, row, 9))};
}

/* The result's `name` is NULL if there is no such interaction. */
static struct explain_request load_request(struct explainer *explainer, int64_t interaction) {
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT " ASKER_COLUMNS ", asked_ms, name, actor FROM "
                                        "interactions WHERE session = ?1 AND interaction = ?2",
                                        cell_integer(interaction));
    return explainer_step(explainer, row) ? read_request(explainer, row)
                                          : (struct explain_request){0};
}

static const char *title_of(struct explainer *explainer, int64_t interaction) {
    const char *name = load_request(explainer, interaction).name;
    if (!name && explainer->start.tick)
        return explainer_format(explainer, "interaction %" PRId64 " (from before the load)",
                                interaction);
    return explainer_format(explainer, "interaction %" PRId64 " (`%s`)", interaction,
                            explainer_name(name));
}

static const char *op_title(struct explainer *explainer, int64_t id) {
    struct explain_op op = explain_load_op(explainer, id);
    return explain_op_title(explainer, &op);
}

static const char *command_of(struct explainer *explainer, const struct explain_request *request) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT substr(command, 1, 160) FROM inputs WHERE session = ?1 AND tick = ?2 "
        "ORDER BY rowid LIMIT 1 OFFSET ?3 - 1",
        cell_integer(tick_containing(request->at_us, explainer->tick_rate)),
        cell_integer(request->input));
    return explainer_name(explainer_step(explainer, row) ? explainer_text(explainer, row, 0)
                                                         : NULL);
}

static const char *occasion_of_hook(struct explainer *explainer,
                                    const struct explain_request *request) {
    if (request->op)
        return explainer_format(explainer, ", for %s", op_title(explainer, request->op));
    return request->interaction ? explainer_format(explainer, ", as %s ended",
                                                   title_of(explainer, request->interaction))
                                : "";
}

static const char *words_for(struct explainer *explainer, const struct explain_request *request) {
    const char *by = request->by;
    const char *when = explainer_moment(explainer, request->at_us);
    const char *action =
        explainer_format(explainer, "%s `%s` at %s", request->cancels ? "cancelled" : "asked for",
                         request->name, when);
    if (text_equal(by, "script"))
        return explainer_format(explainer, "the script %s", action);
    if (text_equal(by, "client") && request->at_us < explainer->start.at_us)
        return explainer_format(explainer, "an input %s", action);
    if (text_equal(by, "client"))
        return explainer_format(explainer, "an input at %s: %s", when,
                                command_of(explainer, request));
    if (text_equal(by, "rule") || text_equal(by, "host"))
        return explainer_format(explainer, "the %s %s, in %s%s",
                                text_equal(by, "rule") ? "rules" : "host", action, request->hook,
                                occasion_of_hook(explainer, request));
    if (text_equal(by, "step"))
        return explainer_format(explainer, "a step of %s %s",
                                title_of(explainer, request->interaction), action);
    if (text_equal(by, "priority"))
        return explainer_format(explainer, "%s pre-empted `%s` at %s",
                                title_of(explainer, request->interaction), request->name, when);
    if (text_equal(by, "reaction"))
        return explainer_format(explainer, "`%s` began at %s as a reaction to %s", request->name,
                                when, op_title(explainer, request->op));
    if (text_equal(by, "choice"))
        return explainer_format(explainer, "%s was idle at %s, and chose `%s` for its needs",
                                request->actor, when, request->name);
    if (text_equal(by, "does"))
        return explainer_format(explainer, "%s was idle at %s, and `does: %s`", request->actor,
                                when, request->name);
    return explainer_format(
        explainer, "this recording does not say what %s; `troupe rerecord` makes one that does",
        action);
}

static bool is_by_interaction(const struct explain_request *request) {
    return text_equal(request->by, "step") || text_equal(request->by, "priority");
}

static void note_request(struct explainer *explainer, const char *label,
                         const struct explain_request *request) {
    explainer_note(explainer, label, request->op, request->line, "%s",
                   words_for(explainer, request));
}

int64_t explain_note_asker(struct explainer *explainer, const char *label, int64_t interaction) {
    struct explain_request request = load_request(explainer, interaction);
    int64_t steps = 0;
    /* An interaction has a lower number than any that it asks for, so this loop ends. */
    while (is_by_interaction(&request) && request.interaction < interaction) {
        if (steps++ < MOST_STEPS_SHOWN)
            note_request(explainer, "asked", &request);
        interaction = request.interaction;
        request = load_request(explainer, interaction);
    }
    if (steps > MOST_STEPS_SHOWN)
        explainer_note(explainer, "...", 0, 0, "%s, each asked for by a step of the one before",
                       explainer_count(explainer, steps - MOST_STEPS_SHOWN, "more interaction"));
    if (!request.name && interaction && explainer->start.tick) {
        explain_note_past(explainer, label,
                          explainer_format(explainer, "interaction %" PRId64 " is", interaction));
        return 0;
    }
    if (!request.name) {
        explainer_note(explainer, label, 0, 0, "the simulation emitted it outside any interaction");
        return 0;
    }
    if (explain_note_choice(explainer, interaction))
        request.by = "choice";
    note_request(explainer, label, &request);
    if (request.at_us < explainer->start.at_us)
        explain_note_past(explainer, "earlier", "that request is");
    return request.op;
}

#define ADJUSTMENT_ROWS                                                                            \
    "SELECT r.at_ms, scenario, text FROM adjustments JOIN reloads r USING (session, tick) "        \
    "WHERE session = ?1 "

static void note_adjustment(struct explainer *explainer, const char *label, sqlite3_stmt *row) {
    explainer_note(explainer, label, 0, 0, "the reload of %s at %s: %s",
                   explainer_name(store_column_text(row, 1)),
                   explainer_moment(explainer, explainer_time(row, 0).value),
                   explainer_name(store_column_text(row, 2)));
}

/* An operation that a reload emits has no line, and is about an entity that the reload adjusted. */
bool explain_note_reload(struct explainer *explainer, const char *label,
                         const struct explain_op *op) {
    if (op->line)
        return false;
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer, ADJUSTMENT_ROWS "AND tick = ?2 AND entity = ?3 ORDER BY adjustments.rowid",
        cell_integer(op->tick), cell_text(op->actor));
    bool any = false;
    for (; explainer_step(explainer, row); any = true)
        note_adjustment(explainer, label, row);
    return any;
}

static bool note_cancelling_reload(struct explainer *explainer, const char *label,
                                   int64_t interaction, struct maybe_int at_us) {
    sqlite3_stmt *row =
        EXPLAINER_QUERY(explainer, ADJUSTMENT_ROWS "AND kind = 'cancelled' AND interaction = ?2",
                        cell_integer(interaction));
    if (!explainer_step(explainer, row) ||
        (at_us.set &&
         tick_containing(at_us.value, explainer->tick_rate) != explainer_tick(explainer, row, 0)))
        return false;
    note_adjustment(explainer, label, row);
    return true;
}

bool explain_note_canceller(struct explainer *explainer, const char *label, int64_t interaction,
                            struct maybe_int at_us) {
    if (note_cancelling_reload(explainer, label, interaction, at_us))
        return true;
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT " ASKER_COLUMNS ", at_ms, NULL, NULL FROM "
                                        "cancellations WHERE session = ?1 AND interaction = ?2",
                                        cell_integer(interaction));
    if (!explainer_step(explainer, row))
        return false;
    struct explain_request request = read_request(explainer, row);
    if (at_us.set && at_us.value != request.at_us)
        return false;
    request.name = explainer_name(load_request(explainer, interaction).name);
    request.cancels = true;
    note_request(explainer, is_by_interaction(&request) ? "stopped" : label, &request);
    if (is_by_interaction(&request))
        explain_note_asker(explainer, label, request.interaction);
    return true;
}

/* A route also stops when it fails, is planned again, or has caught up with its target. */
static void note_own_stop(struct explainer *explainer, const char *label,
                          const struct explain_op *stop, const char *name) {
    const char *when = explainer_moment(explainer, stop->sim_us);
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "WITH now AS (SELECT * FROM ops WHERE session = ?1 AND sim_ms = ?3 AND actor = ?4) "
        "SELECT (SELECT reason FROM failed_steps WHERE session = ?1 AND interaction = ?2 AND "
        "at_ms = ?3), (SELECT min(op) FROM now WHERE op > ?5 AND kind = 'route' AND "
        "interaction = ?2), (SELECT max(op) FROM now WHERE op < ?5 AND kind = 'place' AND "
        "detail ->> 'at' IS NOT NULL)",
        cell_integer(stop->interaction), cell_milli(stop->sim_us), cell_text(stop->actor),
        cell_integer(stop->id));
    explainer_step(explainer, row);
    const char *failure = explainer_text(explainer, row, 0);
    int64_t sequel = sqlite3_column_int64(row, 1);
    int64_t placing = sqlite3_column_int64(row, 2);
    if (failure)
        explainer_note(explainer, label, 0, 0, "`%s` failed at %s: %s", name, when, failure);
    else if (placing)
        explainer_note(explainer, label, placing, 0, "%s, so `%s` planned its route again",
                       op_title(explainer, placing), name);
    else if (sequel)
        explainer_note(explainer, label, sequel, 0,
                       "its target or its way changed at %s, so `%s` planned again: %s", when, name,
                       op_title(explainer, sequel));
    else
        explainer_note(explainer, label, 0, 0,
                       "nothing cancelled or pre-empted `%s` at %s: the walker had caught up with "
                       "its target, lost its way to it, or was moved by another step",
                       name, when);
}

void explain_note_stopper(struct explainer *explainer, const char *label,
                          const struct explain_op *stop) {
    if (explain_note_canceller(explainer, label, stop->interaction, SOME_INT(stop->sim_us)) ||
        explain_note_reload(explainer, label, stop) ||
        explain_note_line_stop(explainer, label, stop))
        return;
    struct explain_request stopped = load_request(explainer, stop->interaction);
    const char *when = explainer_moment(explainer, stop->sim_us);
    if (!stopped.name)
        explainer_note(explainer, label, 0, 0, "a steered walk ended or changed at %s", when);
    else if (stopped.by)
        note_own_stop(explainer, label, stop, stopped.name);
    else
        explainer_note(explainer, label, 0, 0, "this recording does not say what stopped it at %s",
                       when);
}

/* A steered walk is in no interaction. */
static bool note_steering(struct explainer *explainer, const char *label,
                          const struct explain_op *op) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT tick, tick * 1000.0 / ?4, line, file, substr(command, 1, 160) FROM inputs "
        "WHERE session = ?1 AND tick <= ?2 AND kind = 'steer' "
        "AND iif(json_valid(command), command ->> 'steer', NULL) = ?3 "
        "ORDER BY tick DESC, rowid DESC LIMIT 1",
        cell_integer(op->tick), cell_text(op->actor), cell_integer(explainer->tick_rate));
    if (!explainer_step(explainer, row))
        return false;
    explainer_note(explainer, label, 0,
                   explainer_line(explainer, row, 2, sqlite3_column_int64(row, 0)),
                   "the last command to steer it was at %s: %s",
                   explainer_moment(explainer, explainer_time(row, 1).value),
                   explainer_name(store_column_text(row, 4)));
    return true;
}

int64_t explain_note_origin(struct explainer *explainer, const char *label,
                            const struct explain_op *op) {
    bool is_walk = text_equal(op->kind, "route") || text_equal(op->kind, "stop");
    if (!op->interaction && ((is_walk && note_steering(explainer, label, op)) ||
                             explain_note_reload(explainer, label, op)))
        return 0;
    if (text_equal(op->kind, "stop"))
        explain_note_stopper(explainer, label, op);
    else if (op->interaction)
        return explain_note_asker(explainer, label, op->interaction);
    return 0;
}

const char *explain_op_within(struct explainer *explainer, const struct explain_op *op) {
    return op->interaction
               ? explainer_format(explainer, ", in %s", title_of(explainer, op->interaction))
               : "";
}
