/* Findings for lateness outside drift episodes. Only a busy actor has episodes, so a door, a sound
 * or a reaction can be seconds late without one. Also, a stall may make nobody late. */
#include "apps/explain/explainer.h"
#include "base/sort.h"

/* Operations that were late for one cause, at one place. */
struct late_group {
    struct explain_op worst;
    int64_t count;
};

struct late_groups {
    struct map group_of_op;
    struct late_group explained; /* operations that a drift finding already covers */
    struct map by_key;
    VEC(struct late_group *) list;
};

static struct late_group *group_of_own(struct explainer *explainer, struct late_groups *groups,
                                       const struct explain_op *op) {
    const struct explain_stall *stall =
        text_equal(op->lag_cause, "stall")
            ? explain_stall_before(explainer, op->sim_us + op->lag_us, op->lag_us)
            : NULL;
    if (stall && stall->blamed == BLAMED_FOR_DRIFT)
        return &groups->explained;
    if (stall)
        explain_blame_stall(explainer, stall, BLAMED_FOR_LATENESS);
    const char *key = explainer_format(explainer, "%s %" PRId64, explainer_name(op->lag_cause),
                                       stall ? stall->at_us : op->line);
    struct late_group *group = map_get_text(&groups->by_key, key);
    if (!group) {
        group = POOL_NEW(explainer->pool, struct late_group);
        map_put_text(explainer->pool, &groups->by_key, key, group);
        VEC_PUSH(explainer->pool, &groups->list, group);
    }
    return group;
}

/* An operation that waited for a late operation or a late actor joins that group. */
static struct late_group *group_of(struct explainer *explainer, struct late_groups *groups,
                                   const struct explain_op *op) {
    struct late_group *group = map_get(&groups->group_of_op, (uint64_t)op->blocker);
    if (group)
        return group;
    const char *waited_for = explain_load_op(explainer, op->blocker).actor;
    return explain_is_drifting(explainer, waited_for, op->start_us.value)
               ? &groups->explained
               : group_of_own(explainer, groups, op);
}

static void add_late_op(struct explainer *explainer, struct late_groups *groups,
                        sqlite3_stmt *row) {
    int64_t id = sqlite3_column_int64(row, 0);
    struct late_group *group = &groups->explained;
    if (!explain_is_drifting(explainer, store_column_text(row, 1), explainer_time(row, 2).value)) {
        struct explain_op op = explain_load_op(explainer, id);
        group = group_of(explainer, groups, &op);
        group->count++;
        if (op.lag_us > group->worst.lag_us)
            group->worst = op;
    }
    map_put(explainer->pool, &groups->group_of_op, (uint64_t)id, group);
}

static int latest_first(const void *a, const void *b) {
    const struct explain_op *first = &(*(struct late_group *const *)a)->worst;
    const struct explain_op *second = &(*(struct late_group *const *)b)->worst;
    if (first->lag_us != second->lag_us)
        return first->lag_us > second->lag_us ? -1 : 1;
    return compare_numbers(first->id, second->id);
}

static void report(struct explainer *explainer, const struct late_group *group) {
    const struct explain_op *op = &group->worst;
    const char *title = explain_op_title(explainer, op);
    explainer_add_finding(explainer, "late", group->count, "%s%s%s started %s%s late%s", title,
                          group->count > 1 ? " and " : "",
                          group->count > 1 ? explainer_count(explainer, group->count - 1, "other")
                                           : "",
                          group->count > 1 ? "up to " : "", explainer_span(explainer, op->lag_us),
                          text_equal(op->lag_cause, "stall") ? ", after a stall" : "")
        ->op = op->id;
    explainer_note(explainer, "late", op->id, op->line, "%s %s", title,
                   explain_op_timing(explainer, op));
    explain_note_loss(explainer, "cause", *op);
}

void explain_late_ops(struct explainer *explainer, int64_t limit) {
    struct late_groups groups = {0};
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT op, actor, start_ms FROM ops WHERE session = ?1 AND lag_ms > ?2 ORDER BY op",
        cell_milli(EXPLAIN_EPISODE_LAG_US));
    while (explainer_step(explainer, row))
        add_late_op(explainer, &groups, row);
    sort_items((void *)groups.list.items, groups.list.count, sizeof(struct late_group *),
               latest_first);
    for (size_t i = 0; i < groups.list.count; i++)
        if (explainer_has_room(explainer, &limit))
            report(explainer, groups.list.items[i]);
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
    explainer_add_finding(explainer, "stall", count, "%s of %s%s",
                          explainer_count(explainer, count, "stall"), count > 1 ? "up to " : "",
                          explainer_span(explainer, longest->for_us));
    explain_note_stall(explainer, "cause", longest);
}
