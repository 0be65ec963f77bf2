/* Where a late operation's time was lost, and what to change.
 *
 * Usually a late operation only inherits the lag of its blocker, the operation that it waited for.
 * So this follows the blockers back. It stops at a wait that is itself a fault, or at a blocker
 * that was less than half as late. */
#include "apps/explain/explainer.h"

enum { MOST_WAITS = 10000, MOST_STALLS_PASSED = 256, MOST_BRANCHES_LISTED = 8 };

void explain_load_stalls(struct explainer *explainer) {
    sqlite3_stmt *row = explainer_query(explainer,
                                        "SELECT tick, at_ms, for_ms, thread = 'render' FROM stalls "
                                        "WHERE session = ?1 ORDER BY tick, at_ms",
                                        NULL, 0);
    struct explain_stall previous = {0};
    while (explainer_step(explainer, row)) {
        struct explain_stall stall = {sqlite3_column_int64(row, 0), explainer_time(row, 1).value,
                                      explainer_time(row, 2).value, sqlite3_column_int(row, 3),
                                      BLAMED_FOR_NOTHING};
        if (stall.render || stall.tick - 1 != previous.tick || stall.for_us > previous.for_us)
            VEC_PUSH(explainer->pool, &explainer->stalls, stall);
        if (!stall.render)
            previous = stall;
    }
}

const struct explain_stall *explain_stall_before(const struct explainer *explainer, int64_t at_us,
                                                 int64_t lag_us) {
    const struct explain_stall *stalls = explainer->stalls.items;
    size_t count = 0;
    for (size_t high = explainer->stalls.count; count < high;) {
        size_t middle = count + (high - count) / 2;
        if (stalls[middle].at_us < at_us)
            count = middle + 1;
        else
            high = middle;
    }
    /* In real time many ticks are a little late, so skip back to a stall that is long enough. */
    for (size_t back = 1; back <= count && back <= MOST_STALLS_PASSED; back++)
        if (stalls[count - back].for_us * 2 >= fixed_min(lag_us, EXPLAIN_EPISODE_LAG_US))
            return &stalls[count - back];
    return count ? &stalls[count - 1] : NULL;
}

void explain_blame_stall(struct explainer *explainer, const struct explain_stall *stall,
                         enum stall_blame blame) {
    explainer->stalls.items[stall - explainer->stalls.items].blamed = blame;
}

void explain_note_stall(struct explainer *explainer, const char *label,
                        const struct explain_stall *stall) {
    if (!stall && explainer->start.tick) {
        explain_note_past(explainer, label, "a late tick or frame, or the lag that it left, is");
        return;
    }
    if (!stall) {
        explainer_note(explainer, label, 0, 0, "a tick or a frame came late");
        return;
    }
    const char *when = explainer_moment(explainer, stall->at_us);
    const char *span = explainer_span(explainer, stall->for_us);
    if (stall->render)
        explainer_note(explainer, label, 0, 0,
                       "a stall: the renderer froze for %s at %s (tick %" PRId64 ")", span, when,
                       stall->tick);
    else
        explainer_note(explainer, label, 0, 0,
                       "a stall: tick %" PRId64 ", due at %s, reached the renderer %s late",
                       stall->tick, when, span);
    explainer_note(explainer, "fix", 0, 0,
                   "unless `stalls` or an input asks for it, find what held up the %s at %s",
                   stall->render ? "renderer" : "simulation", when);
}

/* Looks for a channel that both operations have, and that at least one has only through
 * `also_blocks`. Returns false if they also share a role, since then the simulation did wait. */
static bool note_channel(struct explainer *explainer, const char *label,
                         const struct explain_op *late, const struct explain_op *blocker) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT a.object, a.blocks_only, b.blocks_only FROM op_channels a, op_channels b "
        "WHERE a.session = ?1 AND a.op = ?2 AND b.session = ?1 AND b.op = ?3 "
        "AND a.object = b.object AND a.mask & b.mask "
        "ORDER BY a.blocks_only OR b.blocks_only, a.object IS NOT ?4 LIMIT 1",
        cell_integer(late->id), cell_integer(blocker->id), cell_text(late->blocked_on));
    if (!explainer_step(explainer, row))
        return false;
    const char *object = explainer_text(explainer, row, 0);
    bool theirs = sqlite3_column_int(row, 2);
    if (!theirs && !sqlite3_column_int(row, 1))
        return false;
    const struct explain_op *guilty = theirs ? blocker : late;
    explainer_note(explainer, label, blocker->id, blocker->line,
                   "%s held the channel %s, so op %" PRId64 " had to wait. The simulation does not "
                   "wait for `also_blocks`: it ran both at once, and the renderer took turns",
                   explain_op_title(explainer, blocker), object, late->id);
    explainer_note(explainer, "fix", guilty->id,
                   explainer_key_line(explainer, guilty->line, "also_blocks"),
                   "take %s out of `also_blocks`; or, if they must take turns, claim %s first or "
                   "have it play a clip in that step, so that the simulation waits for it too",
                   object, object);
    return true;
}

struct branches {
    const char *list;
    int64_t before_us, after_us; /* the nearest to the time wanted, on any lap; 0 if none */
};

static struct branches read_branches(struct explainer *explainer, const char *json,
                                     int64_t wanted_us, int64_t lap_us) {
    struct branches branches = {0};
    sqlite3_stmt *row =
        EXPLAINER_QUERY(explainer, "SELECT value FROM json_each(?2)", cell_text(json));
    for (int count = 0; explainer_step(explainer, row); count++) {
        int64_t at_us = explainer_time(row, 0).value;
        if (count <= MOST_BRANCHES_LISTED)
            branches.list = explainer_join(
                explainer, branches.list,
                count < MOST_BRANCHES_LISTED ? explainer_seconds(explainer, at_us) : "...");
        if (at_us <= wanted_us) {
            at_us += lap_us ? (wanted_us - at_us) / lap_us * lap_us : 0;
            branches.before_us = fixed_max(branches.before_us, at_us);
            at_us += lap_us;
        }
        if (at_us > wanted_us && (!branches.after_us || at_us < branches.after_us))
            branches.after_us = at_us;
    }
    return branches;
}

static const char *nearest_branches(struct explainer *explainer, struct branches branches) {
    if (!branches.before_us || !branches.after_us)
        return explainer_seconds(explainer, branches.before_us + branches.after_us);
    return explainer_format(explainer, "%s or %s", explainer_seconds(explainer, branches.before_us),
                            explainer_seconds(explainer, branches.after_us));
}

static bool note_branch(struct explainer *explainer, const char *label,
                        const struct explain_op *late, const struct explain_op *blocker) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT json_extract(value, '$.clip'), json_extract(value, '$.branch_at_ms') AS points, "
        "json_extract(value, '$.for_ms'), json_extract(value, '$.start_ms'), "
        "json_extract(value, '$.length_ms') * json_extract(value, '$.loop') "
        "FROM ops, json_each(detail, '$.controllers') WHERE session = ?1 AND op = ?2 "
        "AND points IS NOT NULL AND json_extract(value, '$.skippable') IS NULL "
        "ORDER BY json_extract(value, '$.actor') IS ?3 DESC, key DESC LIMIT 1",
        cell_integer(blocker->id), cell_text(late->blocked_on ? late->blocked_on : late->actor));
    if (!explainer_step(explainer, row))
        return false;
    const char *clip = explainer_name(explainer_text(explainer, row, 0));
    int64_t for_us = explainer_time(row, 2).value;
    int64_t lap_us = explainer_time(row, 4).value;
    int64_t wanted_us = fixed_max(late->sim_us - blocker->sim_us - explainer_time(row, 3).value, 0);
    bool by_for = for_us && wanted_us == for_us;
    struct branches branches =
        read_branches(explainer, explainer_text(explainer, row, 1), wanted_us, lap_us);
    explainer_note(explainer, label, blocker->id, blocker->line,
                   "%s had to reach a branch point: %s %s into %s, which has `branch_at: [%s]`",
                   explain_op_title(explainer, blocker),
                   by_for ? "its `for` ends" : "the next step came",
                   explainer_moment(explainer, wanted_us), clip, explainer_name(branches.list));
    if (by_for && branches.before_us != for_us)
        explainer_note(
            explainer, "fix", 0, 0, "change `for` to %s, or add %s to the `branch_at` of %s",
            nearest_branches(explainer, branches),
            explainer_seconds(explainer, lap_us ? (for_us - 1) % lap_us + 1 : for_us), clip);
    else
        explainer_note(explainer, "fix", 0, 0,
                       "give %s more points in `branch_at`, or none, so that it gives way sooner",
                       clip);
    return true;
}

void explain_note_crowd(struct explainer *explainer, const char *label,
                        const struct explain_op *route, int64_t other_route) {
    struct explain_op other = explain_load_op(explainer, other_route);
    explainer_note(
        explainer, label, route->id, route->line,
        "crowding: %s slowed or stepped aside for %s, which the simulation does not plan "
        "for",
        explain_op_title(explainer, route),
        other.id && other.id != route->id ? explain_op_title(explainer, &other) : "other walkers");
    explainer_note(explainer, "fix", 0, 0,
                   "spread the walkers' starts or goals, widen the way, or give them "
                   "`avoidance: false`");
}

/* The blocker began about on time, and lost the time as it ran. */
static void note_overrun(struct explainer *explainer, const char *label,
                         const struct explain_op *late, const struct explain_op *blocker,
                         const struct explain_stall *stall) {
    bool crowded = text_equal(late->lag_cause, "avoidance");
    bool stalled =
        text_equal(late->lag_cause, "stall") || (stall && stall->for_us * 2 >= late->lag_us &&
                                                 stall->at_us + stall->for_us >= blocker->sim_us);
    if (stalled && !crowded)
        explain_note_stall(explainer, label, stall);
    else if (text_equal(blocker->kind, "route"))
        explain_note_crowd(explainer, label, blocker, 0);
    else if (!note_branch(explainer, label, late, blocker))
        explainer_note(explainer, label, blocker->id, blocker->line,
                       "%s took longer than the simulation allowed for it",
                       explain_op_title(explainer, blocker));
}

void explain_note_loss(struct explainer *explainer, const char *label, struct explain_op late) {
    for (int waits = 0;; waits++) {
        struct explain_op blocker = explain_load_op(explainer, late.blocker);
        const struct explain_stall *stall =
            explain_stall_before(explainer, late.sim_us + late.lag_us, late.lag_us);
        if (blocker.inherited) {
            explain_note_inherited_op(explainer, label, blocker.inherited);
            return;
        }
        if (!blocker.id) {
            explain_note_stall(explainer, label, stall);
            return;
        }
        if (text_equal(late.lag_cause, "channel") &&
            note_channel(explainer, label, &late, &blocker))
            return;
        if (text_equal(late.lag_cause, "branch") && note_branch(explainer, label, &late, &blocker))
            return;
        if (!blocker.lag_us || blocker.lag_us * 2 < late.lag_us) {
            note_overrun(explainer, label, &late, &blocker, stall);
            return;
        }
        if (waits == MOST_WAITS) {
            explainer_note(explainer, label, late.id, late.line,
                           "the lag was handed on through more than %d operations, from before %s",
                           MOST_WAITS, explain_op_title(explainer, &late));
            return;
        }
        late = blocker;
    }
}
