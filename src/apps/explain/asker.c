/* What asked for an interaction, or cancelled it. Only what the recording states is said. */
#include "apps/explain/explainer.h"

enum { MOST_STEPS_SHOWN = 4 };

#define ASKER_COLUMNS                                                                              \
    "asked_by, asked_line, asked_file, asked_hook, asked_in, asked_op, asked_input"

/* One asking, from a row that begins with ASKER_COLUMNS and then has its time. */
struct asking {
    const char *by, *hook;
    int64_t line, interaction, op, input, at_us;
    const char *actor, *name; /* of the interaction that was asked for or cancelled */
    bool cancels;
};

static struct asking read_asking(struct explainer *explainer, sqlite3_stmt *row) {
    return (struct asking){.by = explainer_text(explainer, row, 0),
                           .line = explainer_line(explainer, row, 1),
                           .hook = explainer_name(explainer_text(explainer, row, 3)),
                           .interaction = sqlite3_column_int64(row, 4),
                           .op = sqlite3_column_int64(row, 5),
                           .input = sqlite3_column_int64(row, 6),
                           .at_us = explainer_time(row, 7).value,
                           .name = explainer_name(explainer_text(explainer, row, 8)),
                           .actor = explainer_name(explainer_text(explainer, row, 9))};
}

/* Its `name` is NULL if there is no such interaction. */
static struct asking load_asking(struct explainer *explainer, int64_t interaction) {
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT " ASKER_COLUMNS ", asked_ms, name, actor FROM "
                                        "interactions WHERE session = ?1 AND interaction = ?2",
                                        cell_integer(interaction));
    return explainer_step(explainer, row) ? read_asking(explainer, row) : (struct asking){0};
}

static const char *title_of(struct explainer *explainer, int64_t interaction) {
    return explainer_format(explainer, "interaction %" PRId64 " (`%s`)", interaction,
                            explainer_name(load_asking(explainer, interaction).name));
}

static const char *op_title(struct explainer *explainer, int64_t id) {
    struct explain_op op = explain_load_op(explainer, id);
    return explain_op_title(explainer, &op);
}

static const char *command_of(struct explainer *explainer, const struct asking *asking) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT substr(command, 1, 160) FROM inputs WHERE session = ?1 AND tick = ?2 "
        "ORDER BY rowid LIMIT 1 OFFSET ?3 - 1",
        cell_integer(tick_containing(asking->at_us, explainer->tick_rate)),
        cell_integer(asking->input));
    return explainer_name(explainer_step(explainer, row) ? explainer_text(explainer, row, 0)
                                                         : NULL);
}

static const char *occasion_of_hook(struct explainer *explainer, const struct asking *asking) {
    if (asking->op)
        return explainer_format(explainer, ", for %s", op_title(explainer, asking->op));
    return asking->interaction ? explainer_format(explainer, ", as %s ended",
                                                  title_of(explainer, asking->interaction))
                               : "";
}

static const char *words_for(struct explainer *explainer, const struct asking *asking) {
    const char *by = asking->by;
    const char *when = explainer_moment(explainer, asking->at_us);
    const char *deed =
        explainer_format(explainer, "%s `%s` at %s", asking->cancels ? "cancelled" : "asked for",
                         asking->name, when);
    if (text_equal(by, "script"))
        return explainer_format(explainer, "the script %s", deed);
    if (text_equal(by, "client"))
        return explainer_format(explainer, "an input at %s: %s", when,
                                command_of(explainer, asking));
    if (text_equal(by, "rule") || text_equal(by, "host"))
        return explainer_format(explainer, "the %s %s, in %s%s",
                                text_equal(by, "rule") ? "rules" : "host", deed, asking->hook,
                                occasion_of_hook(explainer, asking));
    if (text_equal(by, "step"))
        return explainer_format(explainer, "a step of %s %s",
                                title_of(explainer, asking->interaction), deed);
    if (text_equal(by, "priority"))
        return explainer_format(explainer, "%s pre-empted `%s` at %s",
                                title_of(explainer, asking->interaction), asking->name, when);
    if (text_equal(by, "reaction"))
        return explainer_format(explainer, "`%s` began at %s as a reaction to %s", asking->name,
                                when, op_title(explainer, asking->op));
    if (text_equal(by, "choice"))
        return explainer_format(explainer, "%s was idle at %s, and chose `%s` for its needs",
                                asking->actor, when, asking->name);
    if (text_equal(by, "does"))
        return explainer_format(explainer, "%s was idle at %s, and `does: %s`", asking->actor, when,
                                asking->name);
    return explainer_format(
        explainer, "this recording does not say what %s; `troupe rerecord` makes one that does",
        deed);
}

static bool is_by_interaction(const struct asking *asking) {
    return text_equal(asking->by, "step") || text_equal(asking->by, "priority");
}

static void note_asking(struct explainer *explainer, const char *label,
                        const struct asking *asking) {
    explainer_note(explainer, label, asking->op, asking->line, "%s", words_for(explainer, asking));
}

void explain_note_asker(struct explainer *explainer, const char *label, int64_t interaction) {
    struct asking asking = load_asking(explainer, interaction);
    int64_t steps = 0;
    /* An asker is older than what it asks for, so this ends. */
    while (is_by_interaction(&asking) && asking.interaction < interaction) {
        if (steps++ < MOST_STEPS_SHOWN)
            note_asking(explainer, "asked", &asking);
        interaction = asking.interaction;
        asking = load_asking(explainer, interaction);
    }
    if (steps > MOST_STEPS_SHOWN)
        explainer_note(explainer, "...", 0, 0, "%s, each asked for by a step of the one before",
                       explainer_count(explainer, steps - MOST_STEPS_SHOWN, "more interaction"));
    if (!asking.name) {
        explainer_note(explainer, label, 0, 0, "the simulation emitted it outside any interaction");
        return;
    }
    if (explain_note_choice(explainer, interaction))
        asking.by = "choice";
    note_asking(explainer, label, &asking);
}

bool explain_note_canceller(struct explainer *explainer, const char *label, int64_t interaction,
                            struct maybe_int at_us) {
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT " ASKER_COLUMNS ", at_ms, NULL, NULL FROM "
                                        "cancellations WHERE session = ?1 AND interaction = ?2",
                                        cell_integer(interaction));
    if (!explainer_step(explainer, row))
        return false;
    struct asking asking = read_asking(explainer, row);
    if (at_us.set && at_us.value != asking.at_us)
        return false;
    asking.name = explainer_name(load_asking(explainer, interaction).name);
    asking.cancels = true;
    note_asking(explainer, is_by_interaction(&asking) ? "stopped" : label, &asking);
    if (is_by_interaction(&asking))
        explain_note_asker(explainer, label, asking.interaction);
    return true;
}

void explain_note_stopper(struct explainer *explainer, const char *label,
                          const struct explain_op *stop) {
    if (explain_note_canceller(explainer, label, stop->interaction, SOME_INT(stop->sim_us)))
        return;
    struct asking stopped = load_asking(explainer, stop->interaction);
    const char *when = explainer_moment(explainer, stop->sim_us);
    if (!stopped.name)
        explainer_note(explainer, label, 0, 0, "a steered walk ended or changed at %s", when);
    else if (stopped.by)
        explainer_note(explainer, label, 0, 0, "nothing cancelled or pre-empted `%s` at %s",
                       stopped.name, when);
    else
        explainer_note(explainer, label, 0, 0, "this recording does not say what stopped it at %s",
                       when);
}
