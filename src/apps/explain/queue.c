/* Waits in a claim's queue: who is ahead, and who has the thing. */
#include "apps/explain/explainer.h"
#include "content/tags.h"

enum { MOST_NAMES = 6 };

/* A list in words, which is cut short after a few names. */
struct name_tally {
    const char *text;
    int64_t count;
};

static void tally(struct explainer *explainer, struct name_tally *names, const char *name) {
    if (names->count++ < MOST_NAMES)
        names->text = explainer_join(explainer, names->text, name);
}

static const char *listed(struct explainer *explainer, struct name_tally names) {
    return names.count > MOST_NAMES ? explainer_format(explainer, "%s and %" PRId64 " more",
                                                       names.text, names.count - MOST_NAMES)
                                    : names.text;
}

static bool has_tag(const struct content *content, const struct entity_sample *entity,
                    const char *name, const char *part) {
    const struct kind *kind =
        content && entity->fields.like ? map_get_text(&content->kinds, entity->fields.like) : NULL;
    if (!kind)
        return false;
    const struct tag *tag = tag_named(content, name);
    if (!tag)
        return text_equal(kind->name, name);
    bool found = tag_is_on(tag, kind, NULL);
    for (const struct part *own = kind->parts.items; own < kind->parts.items + kind->parts.count;
         own++)
        found |= (!part || text_equal(own->name, part)) && tag_is_on(tag, kind, own);
    return found;
}

static struct name_tally holders_of(struct explainer *explainer, const struct world_sample *world,
                                    const struct waiter_fields *wish) {
    const struct content *content =
        explain_content(explainer, explain_tick_at(explainer, world->at_us));
    struct name_tally names = {0};
    for (size_t i = 0; i < world->entities.count; i++) {
        const struct entity_sample *entity = &world->entities.items[i];
        for (size_t k = 0; k < entity->claims.count; k++) {
            const struct claim_sample *claim = &entity->claims.items[k];
            if (!text_equal(entity->name, wish->wants) &&
                !(wish->any && has_tag(content, entity, wish->wants, claim->part)))
                continue;
            tally(explainer, &names,
                  explainer_format(explainer, "%s%s%s by %s (interaction %" PRId64 ")",
                                   entity->name, claim->part ? "." : "",
                                   claim->part ? claim->part : "", explainer_name(claim->by),
                                   claim->interaction));
        }
    }
    return names;
}

/* Notes who holds the thing and who is ahead, at the end of the tick that holds the time. */
static void note_obstacles(struct explainer *explainer, int64_t ticket, int64_t at_us) {
    const struct world_sample *world = explain_world(explainer, WORLD_DECIDED, at_us);
    const struct waiter_sample *own = NULL;
    for (size_t i = 0; i < world->waiters.count; i++)
        if (world->waiters.items[i].fields.ticket == ticket)
            own = &world->waiters.items[i];
    if (!own)
        return;
    struct name_tally holders = holders_of(explainer, world, &own->fields);
    struct name_tally ahead = {0};
    for (const struct waiter_sample *other = own - own->ahead; other < own; other++)
        tally(explainer, &ahead, explainer_name(other->entity));
    explainer_note(explainer, "claimed", 0, 0, "%s",
                   holders.count ? listed(explainer, holders) : "by nobody: there is none to have");
    explainer_note(explainer, "ahead", 0, 0, "%s",
                   ahead.count ? listed(explainer, ahead) : "nobody");
}

#define WAIT_COLUMNS "ticket, wants, join_ms, leave_ms, outcome, got, ahead, line, file"

static void note_wait(struct explainer *explainer, sqlite3_stmt *row) {
    const char *end = "and is still there at the end";
    struct maybe_int leave_us = explainer_time(row, 3);
    if (leave_us.set && store_column_text(row, 5))
        end = explainer_format(explainer, "and gets %s at %s", store_column_text(row, 5),
                               explainer_moment(explainer, leave_us.value));
    else if (leave_us.set)
        end = explainer_format(explainer, "and leaves it at %s as %s",
                               explainer_moment(explainer, leave_us.value),
                               explainer_name(store_column_text(row, 4)));
    explainer_note(explainer, "queue", 0,
                   explainer_line(explainer, row, 7, explainer_tick(explainer, row, 2)),
                   "joins the queue for %s at %s, %s", explainer_name(store_column_text(row, 1)),
                   explainer_moment(explainer, explainer_time(row, 2).value), end);
}

bool explain_note_waiting(struct explainer *explainer, const char *entity, int64_t at_us) {
    sqlite3_stmt *row =
        EXPLAINER_QUERY(explainer,
                        "SELECT " WAIT_COLUMNS " FROM queue_waits WHERE session = ?1 AND entity = "
                        "?2 AND join_ms <= ?3 AND (leave_ms > ?3 OR leave_ms IS NULL) ORDER BY 1",
                        cell_text(entity), cell_milli(at_us));
    if (!explainer_step(explainer, row))
        return false;
    note_wait(explainer, row);
    note_obstacles(explainer, sqlite3_column_int64(row, 0), at_us);
    return true;
}

bool explain_note_line_stop(struct explainer *explainer, const char *label,
                            const struct explain_op *stop) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT wants, leave_ms = ?3, line, file FROM queue_waits WHERE session = ?1 AND "
        "interaction = ?2 AND join_ms <= ?3 AND (leave_ms >= ?3 OR leave_ms IS NULL) AND entity = "
        "?4",
        cell_integer(stop->interaction), cell_milli(stop->sim_us), cell_text(stop->actor));
    if (!explainer_step(explainer, row))
        return false;
    explainer_note(explainer, label, 0, explainer_line(explainer, row, 2, stop->tick),
                   "%s the line for %s at %s",
                   sqlite3_column_int(row, 1) ? "it left" : "it needed a new way to its place in",
                   explainer_name(store_column_text(row, 0)),
                   explainer_moment(explainer, stop->sim_us));
    return true;
}

/* Only the last wait has its obstacles listed: as they were when it began, or if it never got its
 * turn, just before it ended. */
void explain_note_waits(struct explainer *explainer, int64_t interaction) {
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT * FROM (SELECT " WAIT_COLUMNS
                                        " FROM queue_waits WHERE session = ?1 AND interaction = ?2 "
                                        "ORDER BY 1 DESC LIMIT ?3) ORDER BY 1",
                                        cell_integer(interaction), cell_integer(MOST_NAMES));
    int64_t ticket = 0;
    int64_t at_us = 0;
    while (explainer_step(explainer, row)) {
        note_wait(explainer, row);
        struct maybe_int leave_us = explainer_time(row, 3);
        ticket = sqlite3_column_int64(row, 0);
        at_us = explainer_time(row, 2).value;
        if (!leave_us.set)
            at_us = explainer->length_us;
        else if (!store_column_text(row, 5))
            at_us = fixed_max(
                at_us, tick_start_us(explainer_tick(explainer, row, 3), explainer->tick_rate) - 1);
    }
    if (ticket)
        note_obstacles(explainer, ticket, fixed_max(at_us, explainer->start.at_us));
}

void explain_hopeless_waits(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row =
        explainer_query(explainer,
                        "SELECT min(ticket), wants, join_ms, count(*), entity, 0, 0, line, file "
                        "FROM queue_waits WHERE session = ?1 AND leave_ms IS NULL "
                        "GROUP BY wants ORDER BY 1",
                        NULL, 0);
    const struct world_sample *world = NULL;
    while (explainer_step(explainer, row)) {
        world = world ? world : explain_world(explainer, WORLD_DECIDED, explainer->length_us);
        const struct waiter_sample *first = world->waiters.items;
        const struct waiter_sample *end = first + world->waiters.count;
        while (first < end && first->fields.ticket != sqlite3_column_int64(row, 0))
            first++;
        if (first == end || holders_of(explainer, world, &first->fields).count ||
            !explainer_has_room(explainer, &limit))
            continue;
        int64_t count = sqlite3_column_int64(row, 3);
        explainer_add_finding(
            explainer, "queue", count, "the session ends with %s for %s, and there is none to have",
            explainer_count(explainer, count, "waiter"), explainer_name(store_column_text(row, 1)));
        explainer_note(explainer, "first", 0,
                       explainer_line(explainer, row, 7, explainer_tick(explainer, row, 2)),
                       "%s, since %s", explainer_name(store_column_text(row, 4)),
                       explainer_moment(explainer, explainer_time(row, 2).value));
        explainer_note(explainer, "fix", 0, 0,
                       "spawn one, or give the claim a `for`, so that it gives up");
    }
}
