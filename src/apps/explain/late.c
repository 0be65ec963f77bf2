/* Lateness that is no drift episode. An episode belongs to an actor who is doing something, so a
 * door, a sound or a reaction can be seconds late without one, and a stall can make nobody late. */
#include "apps/explain/explainer.h"
#include "base/sort.h"

/* Operations that were late for one cause, at one place. */
struct lateness {
    struct explain_op worst;
    int64_t count;
};

struct survey {
    struct map group_of_op;
    struct lateness explained; /* stands for the drift findings */
    struct map by_key;
    VEC(struct lateness *) groups;
};

static struct lateness *group_of_own(struct explainer *explainer, struct survey *survey,
                                     const struct explain_op *op) {
    const struct explain_stall *stall =
        text_equal(op->lag_cause, "stall")
            ? explain_stall_before(explainer, op->sim_us + op->lag_us, op->lag_us)
            : NULL;
    if (stall && stall->blamed == BLAMED_FOR_DRIFT)
        return &survey->explained;
    if (stall)
        explain_blame_stall(explainer, stall, BLAMED_FOR_LATENESS);
    const char *key = explainer_format(explainer, "%s %" PRId64, explainer_name(op->lag_cause),
                                       stall ? stall->at_us : op->line);
    struct lateness *group = map_get_text(&survey->by_key, key);
    if (!group) {
        group = POOL_NEW(explainer->pool, struct lateness);
        map_put_text(explainer->pool, &survey->by_key, key, group);
        VEC_PUSH(explainer->pool, &survey->groups, group);
    }
    return group;
}

/* One that waited for a late operation, or for a late actor, belongs with that. */
static struct lateness *group_of(struct explainer *explainer, struct survey *survey,
                                 const struct explain_op *op) {
    struct lateness *group = map_get(&survey->group_of_op, (uint64_t)op->blocker);
    if (group)
        return group;
    const char *waited_for = explain_load_op(explainer, op->blocker).actor;
    return explain_is_drifting(explainer, waited_for, op->start_us.value)
               ? &survey->explained
               : group_of_own(explainer, survey, op);
}

static void add_late_op(struct explainer *explainer, struct survey *survey, sqlite3_stmt *row) {
    int64_t id = sqlite3_column_int64(row, 0);
    struct lateness *group = &survey->explained;
    if (!explain_is_drifting(explainer, store_column_text(row, 1), explainer_time(row, 2).value)) {
        struct explain_op op = explain_load_op(explainer, id);
        group = group_of(explainer, survey, &op);
        group->count++;
        if (op.lag_us > group->worst.lag_us)
            group->worst = op;
    }
    map_put(explainer->pool, &survey->group_of_op, (uint64_t)id, group);
}

static int latest_first(const void *a, const void *b) {
    const struct explain_op *first = &(*(struct lateness *const *)a)->worst;
    const struct explain_op *second = &(*(struct lateness *const *)b)->worst;
    if (first->lag_us != second->lag_us)
        return first->lag_us > second->lag_us ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

static void report(struct explainer *explainer, const struct lateness *group) {
    const struct explain_op *op = &group->worst;
    const char *title = explain_op_title(explainer, op);
    explainer_find(explainer, "late", group->count, "%s%s%s started %s%s late%s", title,
                   group->count > 1 ? " and " : "",
                   group->count > 1 ? explainer_count(explainer, group->count - 1, "other") : "",
                   group->count > 1 ? "up to " : "", explainer_span(explainer, op->lag_us),
                   text_equal(op->lag_cause, "stall") ? ", after a stall" : "")
        ->op = op->id;
    explainer_note(explainer, "late", op->id, op->line, "%s %s", title,
                   explain_op_timing(explainer, op));
    explain_note_loss(explainer, "cause", *op);
}

void explain_late_ops(struct explainer *explainer, int64_t limit) {
    struct survey survey = {0};
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT op, actor, start_ms FROM ops WHERE session = ?1 AND lag_ms > ?2 ORDER BY op",
        cell_milli(EXPLAIN_EPISODE_LAG_US));
    while (explainer_step(explainer, row))
        add_late_op(explainer, &survey, row);
    sort_items((void *)survey.groups.items, survey.groups.count, sizeof(struct lateness *),
               latest_first);
    for (size_t i = 0; i < survey.groups.count; i++)
        if (explainer_has_room(explainer, &limit))
            report(explainer, survey.groups.items[i]);
}

void explain_stalls(struct explainer *explainer) {
    const struct explain_stall *longest = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < explainer->stalls.count; i++) {
        const struct explain_stall *stall = &explainer->stalls.items[i];
        if (stall->blamed || stall->for_us <= EXPLAIN_EPISODE_LAG_US)
            continue;
        count++;
        if (!longest || stall->for_us > longest->for_us)
            longest = stall;
    }
    if (!longest)
        return;
    explainer_find(explainer, "stall", count, "%s of %s%s",
                   explainer_count(explainer, count, "stall"), count > 1 ? "up to " : "",
                   explainer_span(explainer, longest->for_us));
    explain_note_stall(explainer, "cause", longest);
}
