/* Drift episodes, grouped by cause and place, as findings. */
#include "apps/explain/explainer.h"
#include "base/decimal.h"
#include "base/sort.h"

enum { LINE_COLUMN = 10, BLOCKER_LINE_COLUMN = 13 }; /* each is followed by its file and tick */

/* In the order of enum recovery. */
static const struct {
    const char *name, *words;
} recoveries[RECOVERY_COUNT] = {
    {NULL, "still behind at the end"},
    {"route", "by walking faster"},
    {"cut", "by cutting a clip short"},
    {"scale", "by playing a clip faster"},
    {"idle", "only by running out of things to do"},
    {"resync", "by a resync (the simulation was made to wait)"},
};

struct drift_group {
    size_t number;
    struct explain_episode worst;
    int64_t episodes, start_us, end_us, peak_us, recovered[RECOVERY_COUNT];
    struct map actors;
};

struct drift_groups {
    VEC(struct drift_group *) groups;
    struct map by_key;
};

struct explain_episode explain_read_episode(struct explainer *explainer, sqlite3_stmt *row) {
    return (struct explain_episode){.actor = explainer_name(explainer_text(explainer, row, 0)),
                                    .cause = explainer_text(explainer, row, 1),
                                    .blocked_on = explainer_text(explainer, row, 2),
                                    .recovered_by = explainer_text(explainer, row, 3),
                                    .start_us = explainer_time(row, 4).value,
                                    .end_us = explainer_time(row, 5),
                                    .peak_us = explainer_time(row, 6).value,
                                    .op = sqlite3_column_int64(row, 7),
                                    .blocker = sqlite3_column_int64(row, 8),
                                    .persistent = sqlite3_column_int(row, 9)};
}

static int64_t end_of(const struct explainer *explainer, const struct explain_episode *episode) {
    return episode->end_us.set ? episode->end_us.value
                               : fixed_max(explainer->length_us, episode->start_us);
}

static size_t recovery_of(const struct explain_episode *episode) {
    size_t recovery = RECOVERY_COUNT - 1;
    while (recovery && !text_equal(recoveries[recovery].name, episode->recovered_by))
        recovery--;
    return recovery;
}

/* Returns a negative number if `a` is worse. */
static int compare_episodes(const struct explain_episode *a, const struct explain_episode *b) {
    if (a->persistent != b->persistent)
        return a->persistent ? -1 : 1;
    return (a->peak_us < b->peak_us) - (a->peak_us > b->peak_us);
}

static int worst_first(const void *a, const void *b) {
    const struct drift_group *first = *(struct drift_group *const *)a;
    const struct drift_group *second = *(struct drift_group *const *)b;
    int order = compare_episodes(&first->worst, &second->worst);
    return order ? order : (first->number > second->number) - (first->number < second->number);
}

/* Returns the key by which episodes are grouped: their cause, and a place. The place is the stall;
 * or for a branch point, the clip's step; or else the two steps, in either order. Crowding has the
 * same fix everywhere, so it has no place. */
static const char *key_of(struct explainer *explainer, const struct explain_episode *episode,
                          sqlite3_stmt *row) {
    int64_t first =
        explainer_line(explainer, row, LINE_COLUMN, sqlite3_column_int64(row, LINE_COLUMN + 2));
    int64_t second = explainer_line(explainer, row, BLOCKER_LINE_COLUMN,
                                    sqlite3_column_int64(row, BLOCKER_LINE_COLUMN + 2));
    if (text_equal(episode->cause, "stall")) {
        const struct explain_stall *stall =
            explain_stall_before(explainer, episode->start_us, episode->peak_us);
        first = second = stall ? stall - explainer->stalls.items : -1;
        if (stall)
            explain_blame_stall(explainer, stall, BLAMED_FOR_DRIFT);
    } else if (text_equal(episode->cause, "avoidance")) {
        first = second = 0;
    } else if (text_equal(episode->cause, "branch")) {
        first = second;
    }
    return explainer_format(explainer, "%s %" PRId64 " %" PRId64, explainer_name(episode->cause),
                            fixed_min(first, second), fixed_max(first, second));
}

/* Returns whether it is ordinary avoidance: a small lag that is soon won back. */
static bool is_routine(const struct explain_episode *episode) {
    return text_equal(episode->cause, "avoidance") && !episode->persistent &&
           episode->peak_us <= SECOND_US && recovery_of(episode) != RECOVERY_RESYNC;
}

struct episode_span {
    int64_t start_us, end_us;
};

/* An actor's episodes, in order. */
struct episode_spans {
    VEC(struct episode_span) list;
};

static void keep_span(struct explainer *explainer, const struct explain_episode *episode) {
    struct episode_spans *spans = map_get_text(&explainer->episodes_of_actor, episode->actor);
    if (!spans) {
        spans = POOL_NEW(explainer->pool, struct episode_spans);
        map_put_text(explainer->pool, &explainer->episodes_of_actor, episode->actor, spans);
    }
    VEC_PUSH(explainer->pool, &spans->list,
             (struct episode_span){episode->start_us,
                                   episode->end_us.set ? episode->end_us.value : NEVER_US});
}

/* An episode that is open at the last tick lasts while the renderer empties its queue. */
bool explain_is_drifting(const struct explainer *explainer, const char *actor, int64_t at_us) {
    const struct episode_spans *spans =
        actor ? map_get_text(&explainer->episodes_of_actor, actor) : NULL;
    size_t begun = 0;
    for (size_t high = spans ? spans->list.count : 0; begun < high;) {
        size_t middle = begun + (high - begun) / 2;
        if (spans->list.items[middle].start_us <= at_us)
            begun = middle + 1;
        else
            high = middle;
    }
    return begun && spans->list.items[begun - 1].end_us >= fixed_min(at_us, explainer->length_us);
}

static void add_episode(struct explainer *explainer, struct drift_groups *grouping,
                        sqlite3_stmt *row) {
    struct explain_episode episode = explain_read_episode(explainer, row);
    const char *key = is_routine(&episode) ? "routine" : key_of(explainer, &episode, row);
    keep_span(explainer, &episode);
    struct drift_group *group = map_get_text(&grouping->by_key, key);
    if (!group) {
        group = POOL_NEW(explainer->pool, struct drift_group);
        *group = (struct drift_group){
            .number = grouping->groups.count, .worst = episode, .start_us = episode.start_us};
        map_put_text(explainer->pool, &grouping->by_key, key, group);
        if (is_routine(&episode))
            explainer->routine_avoidance = group;
        else
            VEC_PUSH(explainer->pool, &grouping->groups, group);
    }
    if (compare_episodes(&episode, &group->worst) < 0)
        group->worst = episode;
    group->episodes++;
    group->peak_us = fixed_max(group->peak_us, episode.peak_us);
    group->recovered[recovery_of(&episode)]++;
    group->end_us = fixed_max(group->end_us, end_of(explainer, &episode));
    map_put_text(explainer->pool, &group->actors, episode.actor, group);
}

static const char *reason_of(struct explainer *explainer, const struct explain_episode *episode) {
    if (text_equal(episode->cause, "channel"))
        return explainer_format(explainer, "blocked on the channel %s",
                                explainer_name(episode->blocked_on));
    if (text_equal(episode->cause, "partner"))
        return explainer_format(explainer, "waiting for %s, who was late",
                                episode->blocked_on ? episode->blocked_on : "a partner");
    if (text_equal(episode->cause, "branch"))
        return "waiting for a clip's branch point";
    return text_equal(episode->cause, "avoidance") ? "avoiding other walkers" : "after a stall";
}

static void note_partner(struct explainer *explainer, const char *actor,
                         struct explain_op blocker) {
    bool reaction = text_equal(blocker.kind, "hear") && blocker.cause;
    if (reaction)
        blocker = explain_load_op(explainer, blocker.cause);
    reaction |= text_equal(blocker.kind, "see") || text_equal(blocker.kind, "lose");
    explainer_note(explainer, "partner", blocker.id, blocker.line, "%s %s %s, which %s%s", actor,
                   reaction ? "could not react before" : "waited behind",
                   explain_op_title(explainer, &blocker), explain_op_timing(explainer, &blocker),
                   blocker.start_us.set && !blocker.lag_us ? " but ran over" : "");
}

void explain_note_episode_cause(struct explainer *explainer,
                                const struct explain_episode *episode) {
    struct explain_op op = explain_load_op(explainer, episode->op);
    struct explain_op blocker = explain_load_op(explainer, episode->blocker);
    if (episode->start_us < explainer->start.at_us) {
        explain_note_past(explainer, "cause", "the lag is");
        return;
    }
    if (text_equal(episode->cause, "avoidance")) {
        bool on_its_way = text_equal(op.kind, "route") || !blocker.id;
        explain_note_crowd(explainer, "cause", on_its_way ? &op : &blocker, blocker.id);
        return;
    }
    if (text_equal(episode->cause, "partner") && blocker.id)
        note_partner(explainer, episode->actor, blocker);
    /* The operation's row describes its first actor at its start, so use the episode's values. */
    op.lag_cause = episode->cause;
    op.blocked_on = episode->blocked_on;
    op.blocker = episode->blocker;
    if (text_equal(episode->cause, "stall")) {
        op.blocker = 0;
        op.sim_us = episode->start_us - episode->peak_us;
        op.lag_us = episode->peak_us;
    } else if (!op.lag_us) {
        op.lag_us = EXPLAIN_EPISODE_LAG_US;
    }
    explain_note_loss(explainer, "cause", op);
}

/* An episode records only its first cause. This notes a later cause that added more lag. */
static void note_growth(struct explainer *explainer, const struct explain_episode *episode,
                        int64_t last_op) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT op FROM drift WHERE session = ?1 AND op BETWEEN ?2 AND ?3 AND actor = ?4 "
        "AND op >= (SELECT min(op) FROM ops WHERE session = ?1) "
        "AND at_ms <= ?5 ORDER BY lag_ms DESC, op LIMIT 1",
        cell_integer(episode->op), cell_integer(last_op), cell_text(episode->actor),
        cell_milli(end_of(explainer, episode)));
    if (!explainer_step(explainer, row))
        return;
    struct explain_op latest = explain_load_op(explainer, sqlite3_column_int64(row, 0));
    if (latest.lag_us <= explain_load_op(explainer, episode->op).lag_us + EXPLAIN_EPISODE_LAG_US)
        return;
    explainer->finding->op = latest.id;
    explainer_note(explainer, "growth", latest.id, latest.line, "the lag grew: %s %s",
                   explain_op_title(explainer, &latest), explain_op_timing(explainer, &latest));
    if (!text_equal(latest.lag_cause, episode->cause) || episode->start_us < explainer->start.at_us)
        explain_note_loss(explainer, "cause", latest);
}

static void note_recovery(struct explainer *explainer, const struct drift_group *group) {
    const char *list = NULL;
    for (size_t i = 0; i < RECOVERY_COUNT; i++)
        if (group->recovered[i] == group->episodes)
            list = i ? recoveries[i].words : "never: still behind at the end";
        else if (group->recovered[i])
            list = explainer_join(explainer, list,
                                  explainer_format(explainer, "%" PRId64 " %s", group->recovered[i],
                                                   recoveries[i].words));
    explainer_note(explainer, "won back", 0, 0, "%s", explainer_name(list));
}

/* Notes what kept the actor from catching up by itself. */
static void note_hindrances(struct explainer *explainer, const struct explain_episode *episode,
                            int64_t last_op) {
    size_t recovery = recovery_of(episode);
    if (!episode->persistent && recovery >= RECOVERY_ROUTE && recovery <= RECOVERY_SCALE)
        return;
    const struct kind *kind = explain_kind_of(explainer, episode->actor, episode->start_us);
    if (kind && !kind->catch_up.enabled)
        explainer_note(explainer, "also", 0, 0,
                       "`catch_up` is off for %s; turn it on to allow hurrying and resyncs",
                       episode->actor);
    else if (recovery == RECOVERY_ROUTE)
        explainer_note(explainer, "also", 0, 0,
                       "a higher `route_rate` in `catch_up` would win the time back sooner");
    /* Catching up would only hide a wrong channel. */
    if (text_equal(episode->cause, "channel"))
        return;
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT clip FROM clips CROSS JOIN ops USING (session, op) "
        "WHERE session = ?1 AND op BETWEEN ?2 AND ?3 AND clips.actor = ?4 AND outcome = 'played' "
        "AND clips.start_ms < ?5 AND NOT EXISTS (SELECT 1 FROM "
        "json_each(detail, '$.controllers[' || controller || ']') "
        "WHERE key IN ('max_rate', 'interruptible', 'loop', 'skippable')) "
        "GROUP BY clip ORDER BY sum(clips.end_ms - clips.start_ms) DESC, clip LIMIT 3",
        cell_integer(episode->op), cell_integer(last_op), cell_text(episode->actor),
        cell_milli(end_of(explainer, episode) - 1));
    const char *clips = NULL;
    while (explainer_step(explainer, row))
        clips = explainer_join(explainer, clips, explainer_name(explainer_text(explainer, row, 0)));
    if (clips)
        explainer_note(explainer, "also", 0, 0,
                       "to win time back, give a `max_rate` above 1 or `interruptible: true` to %s",
                       clips);
}

/* This is what `drift_episodes` has, but a database that could not be upgraded lacks it. */
static void find_place(struct explainer *explainer, struct explain_episode *episode) {
    const struct entity_sample *shown =
        episode->start_us < explainer->start.at_us || episode->start_us > explainer->length_us
            ? NULL
            : explain_sample(explainer, WORLD_SHOWN, episode->actor, episode->start_us);
    if (shown)
        episode->at = SOME_POINT(shown->fields.at);
}

static void note_place(struct explainer *explainer, const struct explain_episode *episode) {
    char text[3][DECIMAL_TEXT_SIZE];
    struct point at = episode->at.value;
    if (episode->at.set)
        explainer_note(explainer, "where", 0, 0, "%s began to lag at [%s,%s,%s]", episode->actor,
                       decimal_format(at.x, 3, text[0]), decimal_format(at.y, 3, text[1]),
                       decimal_format(at.z, 3, text[2]));
}

static void report(struct explainer *explainer, struct drift_group *group) {
    const struct explain_episode *worst = &group->worst;
    int64_t others = (int64_t)group->actors.count - 1;
    struct explain_finding *finding = explainer_add_finding(
        explainer, "drift", group->episodes, "%s%s%s fell %s%s behind, %s%s", worst->actor,
        others ? " and " : "", others ? explainer_count(explainer, others, "other") : "",
        group->episodes > 1 ? "up to " : "", explainer_span(explainer, group->peak_us),
        reason_of(explainer, worst), worst->persistent ? " (persistent)" : "");
    finding->worst = worst;
    finding->op = explain_is_inherited(explainer, worst->op) ? 0 : worst->op;
    const char *when =
        explainer_format(explainer, "from %s to %s", explainer_moment(explainer, worst->start_us),
                         explainer_moment(explainer, end_of(explainer, worst)));
    if (group->episodes > 1)
        when = explainer_format(explainer,
                                "%" PRId64 " episodes between %s and %s; the worst is %s's, %s",
                                group->episodes, explainer_moment(explainer, group->start_us),
                                explainer_moment(explainer, group->end_us), worst->actor, when);
    explainer_note(explainer, "when", 0, 0, "%s", when);
    find_place(explainer, &group->worst);
    note_place(explainer, worst);
    struct explain_op op = explain_load_op(explainer, worst->op);
    if (op.id && (op.lag_us || !text_equal(worst->cause, "avoidance")))
        explainer_note(explainer, "late", op.id, op.line, "%s %s%s",
                       explain_op_title(explainer, &op), explain_op_timing(explainer, &op),
                       op.start_us.set && !op.lag_us ? ", then fell behind" : "");
    explain_note_episode_cause(explainer, worst);
    int64_t last_op = explain_last_op(explainer, end_of(explainer, worst));
    note_growth(explainer, worst, last_op);
    note_recovery(explainer, group);
    note_hindrances(explainer, worst, last_op);
}

void explain_drift(struct explainer *explainer, int64_t limit) {
    struct drift_groups grouping = {0};
    sqlite3_stmt *row =
        explainer_query(explainer,
                        "SELECT " EXPLAIN_EPISODE_COLUMNS ", "
                        "(SELECT line FROM ops WHERE session = ?1 AND op = e.op), "
                        "(SELECT file FROM ops WHERE session = ?1 AND op = e.op), "
                        "(SELECT tick FROM ops WHERE session = ?1 AND op = e.op), "
                        "(SELECT line FROM ops WHERE session = ?1 AND op = e.blocker), "
                        "(SELECT file FROM ops WHERE session = ?1 AND op = e.blocker), "
                        "(SELECT tick FROM ops WHERE session = ?1 AND op = e.blocker) "
                        "FROM drift_episodes e WHERE session = ?1 ORDER BY episode",
                        NULL, 0);
    while (explainer_step(explainer, row))
        add_episode(explainer, &grouping, row);
    sort_items((void *)grouping.groups.items, grouping.groups.count, sizeof(struct drift_group *),
               worst_first);
    for (size_t i = 0; i < grouping.groups.count; i++)
        if (explainer_has_room(explainer, &limit))
            report(explainer, grouping.groups.items[i]);
}

void explain_routine_avoidance(struct explainer *explainer) {
    struct drift_group *group = explainer->routine_avoidance;
    if (!group)
        return;
    explainer_add_finding(
        explainer, "drift", group->episodes,
        "routine avoidance: %s stepped aside or waited in %s; the worst put %s %s behind "
        "at %s",
        explainer_count(explainer, (int64_t)group->actors.count, "walker"),
        explainer_count(explainer, group->episodes, "episode"), group->worst.actor,
        explainer_span(explainer, group->peak_us),
        explainer_moment(explainer, group->worst.start_us))
        ->worst = &group->worst;
    find_place(explainer, &group->worst);
}
