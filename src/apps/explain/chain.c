/* The chain of causes from an operation, or from what an entity was doing, back to its root. */
#include "apps/explain/explainer.h"

/* A long chain is shortened. Its first and last links are shown, but only a few with the same
 * pattern: the same kind of operation, line and cause of lag. */
enum { SHOWN_OF_A_PATTERN = 2, SHOWN_FIRST = 16, SHOWN_LAST = 2, MOST_ACTIVITIES = 4 };

struct cause_chain {
    VEC(struct explain_op) links;
    bool circular;
    int64_t inherited; /* the next link, if that is from before the session was loaded */
};

static int64_t next_link(const struct explain_op *op) {
    return op->lag_us ? op->blocker : op->cause;
}

static struct cause_chain follow(struct explainer *explainer, struct explain_op op) {
    struct cause_chain chain = {0};
    struct map seen = {0};
    for (; op.id && !chain.circular; op = explain_load_op(explainer, next_link(&op))) {
        VEC_PUSH(explainer->pool, &chain.links, op);
        map_put(explainer->pool, &seen, (uint64_t)op.id, explainer);
        chain.circular = map_get(&seen, (uint64_t)next_link(&op)) != NULL;
    }
    chain.inherited = op.inherited;
    return chain;
}

static const char *wait_of(struct explainer *explainer, const struct explain_op *op) {
    const char *wait = explainer_format(explainer, ", waiting for op %" PRId64, op->blocker);
    if (op->blocker == op->cause)
        return explainer_format(explainer, "%s, which set it off", wait);
    if (op->blocked_on && text_equal(op->lag_cause, "channel"))
        wait = explainer_format(explainer, "%s on the channel %s", wait, op->blocked_on);
    else if (op->blocked_on && text_equal(op->lag_cause, "partner"))
        wait = explainer_format(explainer, "%s because %s was late", wait, op->blocked_on);
    return op->cause ? explainer_format(explainer, "%s; op %" PRId64 " set it off", wait, op->cause)
                     : wait;
}

static void note_link(struct explainer *explainer, const struct explain_op *op) {
    const char *why = "";
    if (op->lag_us && op->blocker)
        why = wait_of(explainer, op);
    else if (op->cause)
        why = explainer_format(explainer, "; op %" PRId64 " set it off", op->cause);
    explainer_note(explainer, "link", op->id, op->line, "%s %s%s", explain_op_title(explainer, op),
                   explain_op_timing(explainer, op), why);
}

static void note_run(struct explainer *explainer, const struct explain_op *first, size_t count) {
    if (count == 1)
        note_link(explainer, first);
    if (count <= 1)
        return;
    const struct explain_op *last = first + count - 1;
    explainer_note(explainer, "...", 0, 0,
                   "%zu more links, from op %" PRId64 " (lag %s) back to op %" PRId64 " (lag %s)",
                   count, first->id, explainer_span(explainer, first->lag_us), last->id,
                   explainer_span(explainer, last->lag_us));
}

static void note_links(struct explainer *explainer, const struct cause_chain *chain) {
    struct map counts = {0};
    size_t shown = 0;
    size_t passed = 0;
    for (size_t i = 0; i < chain->links.count; i++) {
        const struct explain_op *op = &chain->links.items[i];
        const char *pattern =
            explainer_format(explainer, "%s %" PRId64 " %s", explainer_name(op->kind), op->line,
                             explainer_name(op->lag_cause));
        size_t *count = map_get_text(&counts, pattern);
        if (!count) {
            count = POOL_NEW(explainer->pool, size_t);
            map_put_text(explainer->pool, &counts, pattern, count);
        }
        bool skipped = ++*count > SHOWN_OF_A_PATTERN || shown >= SHOWN_FIRST;
        if (skipped && i + SHOWN_LAST < chain->links.count) {
            passed++;
            continue;
        }
        note_run(explainer, op - passed, passed);
        note_link(explainer, op);
        passed = 0;
        shown++;
    }
}

static void note_chain(struct explainer *explainer, struct explain_op first) {
    struct cause_chain chain = follow(explainer, first);
    if (!chain.links.count)
        return;
    note_links(explainer, &chain);
    const struct explain_op *last = &chain.links.items[chain.links.count - 1];
    /* A chain that ends in a late operation ends in a stall. */
    bool stalled = last->lag_us && !chain.circular;
    if (chain.circular)
        explainer_note(explainer, "root", 0, 0, "none: the chain comes back to op %" PRId64,
                       next_link(last));
    else if (chain.inherited)
        explain_note_inherited_op(explainer, "root", chain.inherited);
    else if (stalled)
        explain_note_loss(explainer, "root", *last);
    else if (text_equal(last->kind, "stop"))
        explain_note_stopper(explainer, "root", last);
    else if (text_equal(last->kind, "error"))
        explain_note_rule_error(explainer, "root", last);
    else if (!explain_note_reload(explainer, last->interaction ? "reload" : "root", last) ||
             last->interaction)
        explain_note_asker(explainer, "root", last->interaction);
    /* The root of an inherited chain says nothing of how its last links lost their time. */
    bool explained = stalled && (chain.inherited ? chain.links.count == 1
                                                 : text_equal(first.lag_cause, last->lag_cause));
    if (first.lag_us && !explained)
        explain_note_loss(explainer, "cause", first);
}

static _Noreturn void refuse_past(struct explainer *explainer, const char *what) {
    struct error error;
    recording_start_refuse(&explainer->start, what, &error);
    pool_fail_with(explainer->pool, &error);
}

void explain_op(struct explainer *explainer, int64_t id) {
    struct explain_op op = explain_load_op(explainer, id);
    if (op.inherited)
        refuse_past(explainer, explainer_format(explainer, "op %" PRId64, id));
    if (!op.id)
        pool_fail(explainer->pool, STATUS_BAD_INPUT,
                  "there is no op %" PRId64 ": the session has %s", id,
                  explainer_count(explainer, explain_last_op(explainer, explainer->length_us),
                                  "operation"));
    explainer->result->summary =
        explainer_add_finding(explainer, "chain", 1,
                              "What led to op %" PRId64 ", latest first:", id)
            ->headline;
    note_chain(explainer, op);
}

static void require_entity(struct explainer *explainer, const char *entity, int64_t at_us) {
    const struct content *content = explain_content(explainer, explain_tick_at(explainer, at_us));
    struct nearest nearest = {.word = entity};
    const char *name = NULL;
    for (size_t i = 0; content && i < content->cast.count; i++) {
        name = content->cast.items[i].name;
        if (text_equal(name, entity))
            return;
        nearest_offer(&nearest, name);
    }
    /* One that was spawned before a load may have no operation. */
    const struct world_sample *first = explain_world(explainer, WORLD_DECIDED, 0);
    for (size_t i = 0; i < first->entities.count; i++) {
        name = first->entities.items[i].name;
        if (text_equal(name, entity))
            return;
        nearest_offer(&nearest, name);
    }
    sqlite3_stmt *row = explainer_query(
        explainer, "SELECT DISTINCT entity FROM op_entities WHERE session = ?1", NULL, 0);
    while (explainer_step(explainer, row)) {
        name = explainer_name(explainer_text(explainer, row, 0));
        if (text_equal(name, entity))
            return;
        nearest_offer(&nearest, name);
    }
    pool_fail(explainer->pool, STATUS_BAD_INPUT, "the session has no entity `%s`%s", entity,
              nearest.best ? explainer_format(explainer, "; the nearest is `%s`", nearest.best)
                           : "");
}

/* The renderer plays on after the last tick, until its queue is empty. */
static void require_time(struct explainer *explainer, int64_t at_us) {
    if (at_us < explainer->start.at_us)
        refuse_past(explainer, explainer_moment(explainer, at_us));
    if (at_us <= explainer->length_us)
        return;
    sqlite3_stmt *row =
        explainer_query(explainer, "SELECT max(end_ms) FROM ops WHERE session = ?1", NULL, 0);
    int64_t end_us = explainer_step(explainer, row) ? explainer_time(row, 0).value : 0;
    if (at_us > end_us)
        pool_fail(explainer->pool, STATUS_BAD_INPUT,
                  "%s is after all that the session showed, which ends at %s",
                  explainer_moment(explainer, at_us),
                  explainer_moment(explainer, fixed_max(end_us, explainer->length_us)));
}

struct activities {
    struct explain_op running, waiting; /* the latest, and the oldest */
    int64_t running_count, waiting_count, last_done;
    struct inherited_activities inherited;
};

static bool is_idle(const struct activities *found) {
    return !found->running_count && !found->waiting_count && !found->inherited.running &&
           !found->inherited.waiting;
}

static struct activities note_activities(struct explainer *explainer,
                                         const struct explain_question *question) {
    struct activities found = {
        .inherited = explain_note_inherited(explainer, question->entity, question->at_us)};
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT op, start_ms <= ?4, coalesce((SELECT max(iif(c.outcome IS NULL, 1e18, c.end_ms)) "
        "FROM clips c WHERE c.session = ?1 AND c.op = o.op AND c.actor = ?2), end_ms) <= ?4, "
        "performs "
        "FROM op_entities CROSS JOIN ops o USING (session, op) "
        "WHERE session = ?1 AND op <= ?3 AND entity = ?2 AND sim_ms <= ?4 AND NOT withdrawn "
        "ORDER BY op",
        cell_text(question->entity), cell_integer(explain_last_op(explainer, question->at_us)),
        cell_milli(question->at_us));
    while (explainer_step(explainer, row)) {
        int64_t id = sqlite3_column_int64(row, 0);
        if (!sqlite3_column_int(row, 1)) {
            if (!found.waiting_count++)
                found.waiting = explain_load_op(explainer, id);
        } else if (sqlite3_column_int(row, 2)) {
            found.last_done = id;
        } else if (found.running_count++ < MOST_ACTIVITIES) {
            found.running = explain_load_op(explainer, id);
            explainer_note(explainer, sqlite3_column_int(row, 3) ? "doing" : "held by", id, 0,
                           "%s, since %s", explain_op_title(explainer, &found.running),
                           explainer_moment(explainer, found.running.start_us.value));
        }
    }
    if (found.waiting_count)
        explainer_note(
            explainer, "waiting", found.waiting.id, 0, "to start %s, due at %s%s",
            explain_op_title(explainer, &found.waiting),
            explainer_moment(explainer, found.waiting.sim_us),
            found.waiting_count > 1
                ? explainer_format(explainer, ", and %" PRId64 " more", found.waiting_count - 1)
                : "");
    else if (is_idle(&found) && found.last_done)
        explainer_note(explainer, "doing", 0, 0, "nothing; its last operation is below");
    else if (is_idle(&found))
        explainer_note(explainer, "doing", 0, 0, "nothing, %s",
                       explainer->start.tick ? "and has started nothing since the load"
                                             : "now or before");
    return found;
}

/* Lag is recorded as an operation starts and as an episode's peak, not from moment to moment. */
static void note_lag(struct explainer *explainer, const struct explain_question *question,
                     const struct activities *found, const struct explain_episode *episode) {
    const char *in_episode = "";
    if (episode)
        in_episode = explainer_format(
            explainer, "; in a drift episode from %s to %s, with a peak of %s",
            explainer_moment(explainer, episode->start_us),
            episode->end_us.set ? explainer_moment(explainer, episode->end_us.value) : "the end",
            explainer_span(explainer, episode->peak_us));
    const char *lag = "none";
    if (found->inherited.waiting)
        lag = explainer_format(explainer, "not known, since %s has the operation's time",
                               explainer->start.past);
    else if (found->waiting_count)
        lag = explainer_format(explainer, "%s%s", found->running_count ? "at least " : "",
                               explainer_span(explainer, question->at_us - found->waiting.sim_us));
    else if (found->running.lag_us)
        lag = explainer_format(
            explainer, "%s as op %" PRId64 " started%s",
            explainer_span(explainer, found->running.lag_us), found->running.id,
            episode || question->at_us > explainer->length_us ? "" : "; 100 ms at most by now");
    else if (episode)
        lag = "over 100 ms";
    else if (found->running_count || found->inherited.running)
        lag = "none to speak of (100 ms at most)";
    explainer_note(explainer, "lag", 0, 0, "%s%s", lag, in_episode);
}

void explain_entity(struct explainer *explainer, const struct explain_question *question) {
    require_time(explainer, question->at_us);
    require_entity(explainer, question->entity, question->at_us);
    explainer->result->summary =
        explainer_add_finding(explainer, "chain", 1,
                              "%s at %s (tick %" PRId64 "):", question->entity,
                              explainer_moment(explainer, question->at_us),
                              tick_containing(question->at_us, explainer->tick_rate))
            ->headline;
    struct activities found = note_activities(explainer, question);
    if (!explain_note_waiting(explainer, question->entity, question->at_us) && is_idle(&found))
        explain_note_idleness(explainer, question->entity, question->at_us);
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT " EXPLAIN_EPISODE_COLUMNS
                                        " FROM drift_episodes e WHERE session = ?1 AND actor = ?2 "
                                        "AND start_ms <= ?3 AND (end_ms > ?3 OR end_ms IS NULL)",
                                        cell_text(question->entity), cell_milli(question->at_us));
    bool drifting = explainer_step(explainer, row);
    struct explain_episode episode = {0};
    if (drifting)
        episode = explain_read_episode(explainer, row);
    note_lag(explainer, question, &found, drifting ? &episode : NULL);
    struct explain_op first = found.waiting.id ? found.waiting : found.running;
    int64_t inherited = found.inherited.waiting ? found.inherited.waiting : found.inherited.running;
    if (!first.id && inherited)
        explain_note_inherited_op(explainer, "root", inherited);
    else if (!first.id)
        first = explain_load_op(explainer, found.last_done);
    note_chain(explainer, first);
    if (drifting && !first.lag_us)
        explain_note_episode_cause(explainer, &episode);
}
