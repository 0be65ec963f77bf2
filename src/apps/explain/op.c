/* Loads an operation from the database, and describes it in words. */
#include "apps/explain/explainer.h"

enum { MOST_CLIPS = 3 };

struct explain_op explain_load_op(struct explainer *explainer, int64_t id) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT kind, actor, lag_cause, blocked_on, interaction, cause, blocker, line, file, "
        "sim_ms, lag_ms, start_ms, end_ms, withdrawn, tick FROM ops WHERE session = ?1 AND op = ?2",
        cell_integer(id));
    if (!explainer_step(explainer, row))
        return (struct explain_op){.inherited = explain_is_inherited(explainer, id) ? id : 0};
    int64_t tick = sqlite3_column_int64(row, 14);
    return (struct explain_op){.id = id,
                               .tick = tick,
                               .kind = explainer_text(explainer, row, 0),
                               .actor = explainer_text(explainer, row, 1),
                               .lag_cause = explainer_text(explainer, row, 2),
                               .blocked_on = explainer_text(explainer, row, 3),
                               .interaction = sqlite3_column_int64(row, 4),
                               .cause = sqlite3_column_int64(row, 5),
                               .blocker = sqlite3_column_int64(row, 6),
                               .line = explainer_line(explainer, row, 7, tick),
                               .sim_us = explainer_time(row, 9).value,
                               .lag_us = explainer_time(row, 10).value,
                               .start_us = explainer_time(row, 11),
                               .end_us = explainer_time(row, 12),
                               .withdrawn = sqlite3_column_int(row, 13)};
}

/* A binary search: `tick` has no index, but it rises with the operations' ids. */
int64_t explain_last_op(struct explainer *explainer, int64_t at_us) {
    int64_t tick = tick_containing(at_us, explainer->tick_rate);
    int64_t last = 0;
    for (int64_t stride = INT64_C(1) << 40; stride; stride /= 2) {
        sqlite3_stmt *row = EXPLAINER_QUERY(
            explainer, "SELECT tick FROM ops WHERE session = ?1 AND op >= ?2 ORDER BY op LIMIT 1",
            cell_integer(last + stride));
        if (explainer_step(explainer, row) && sqlite3_column_int64(row, 0) <= tick)
            last += stride;
    }
    return last;
}

static const char *clips_of(struct explainer *explainer, int64_t op) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT actor, clip FROM clips WHERE session = ?1 AND op = ?2 ORDER BY controller",
        cell_integer(op));
    const char *list = NULL;
    const char *last = NULL;
    for (int count = 0; explainer_step(explainer, row); count++) {
        if (count == MOST_CLIPS)
            return explainer_join(explainer, list, "...");
        const char *actor = explainer_name(explainer_text(explainer, row, 0));
        const char *clip = explainer_name(store_column_text(row, 1));
        list = explainer_join(explainer, list,
                              text_equal(actor, last)
                                  ? explainer_format(explainer, "then %s", clip)
                                  : explainer_format(explainer, "%s plays %s", actor, clip));
        last = actor;
    }
    return explainer_name(list);
}

/* A sentence is the actor, the verb, and the value at the JSON path, if there is one. */
struct phrase {
    const char *verb, *path;
};

static const struct {
    const char *kind;
    const struct phrase *phrases; /* ends with a NULL verb */
} wordings[] = {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a list of initialisers */
#define OP(number, NAME, name, flags, parts) {name, (const struct phrase[]){parts{NULL, NULL}}},
#define WHY(verb, path) {verb, path},
#include "record/expand.inl"
};

static const struct phrase *phrases_for(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (text_equal(kind, wordings[i].kind))
            return wordings[i].phrases;
    return NULL;
}

static const char *action_of(struct explainer *explainer, const struct explain_op *op) {
    const char *actor = op->actor ? op->actor : "the scene";
    for (const struct phrase *phrase = phrases_for(op->kind); phrase && phrase->verb; phrase++) {
        if (!phrase->path)
            return explainer_format(explainer, "%s %s", actor, phrase->verb);
        sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                            "SELECT substr(json_extract(detail, ?3), 1, 60) FROM "
                                            "ops WHERE session = ?1 AND op = ?2",
                                            cell_integer(op->id), cell_text(phrase->path));
        const char *object = explainer_step(explainer, row) ? store_column_text(row, 0) : NULL;
        if (object)
            return explainer_format(explainer, "%s %s %s", actor, phrase->verb, object);
    }
    if (text_equal(op->kind, "arb"))
        return clips_of(explainer, op->id);
    return explainer_format(explainer, "%s: %s", actor, explainer_name(op->kind));
}

const char *explain_op_title(struct explainer *explainer, const struct explain_op *op) {
    if (op->inherited)
        return explainer_format(explainer, "op %" PRId64 " (from before the load)", op->inherited);
    if (!op->id)
        return "an operation that is not recorded";
    return explainer_format(explainer, "op %" PRId64 " (%s)", op->id, action_of(explainer, op));
}

const char *explain_op_timing(struct explainer *explainer, const struct explain_op *op) {
    const char *due = explainer_moment(explainer, op->sim_us);
    if (op->inherited)
        return explainer_format(explainer, "has its times in %s", explainer->start.past);
    if (!op->start_us.set)
        return explainer_format(explainer, "was due at %s but %s", due,
                                op->withdrawn ? "was withdrawn by a cancel" : "never started");
    if (!op->lag_us)
        return explainer_format(explainer, "started on time at %s", due);
    return explainer_format(explainer, "was due at %s and started %s late", due,
                            explainer_span(explainer, op->lag_us));
}
