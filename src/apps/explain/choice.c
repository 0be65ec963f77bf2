/* Why an idle actor chose what it did, or nothing. */
#include "apps/explain/explainer.h"
#include "base/decimal.h"
#include "sim/following.h"

static const struct {
    const char *verdict, *words;
} reasons[] = {
    {"chosen", "chosen"},
    {"outscored", "outscored"},
    {"too_far", "passed over: farther than its `within`"},
    {"unmet", "passed over: its `if` did not hold"},
    {"occupied", "passed over: someone that it needs was doing something else"},
    {"claimed", "passed over: what it claims was taken"},
    {"failed", "passed over: it had just ended busy, unreachable or blocked"},
    {"unreachable", "passed over: there was no way to it"},
};

static const char *reason_for(const char *verdict) {
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (text_equal(reasons[i].verdict, verdict))
            return reasons[i].words;
    return "passed over";
}

bool explain_note_choice(struct explainer *explainer, int64_t interaction) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT offer, entity, format('%.15g', score), format('%.15g', distance_m), verdict, "
        "(SELECT group_concat(format('%s is %.15g: urgency %.15g x relief %.15g', "
        "t.value ->> 'need', t.value ->> 'value', t.value ->> 'urgency', t.value ->> 'relief'), "
        "'; ') FROM json_each(terms) AS t) "
        "FROM choices WHERE session = ?1 AND interaction = ?2 ORDER BY rank",
        cell_integer(interaction));
    bool chosen = false;
    while (explainer_step(explainer, row)) {
        const char *texts[6];
        for (int i = 0; i < (int)COUNT_OF(texts); i++)
            texts[i] = explainer_name(explainer_text(explainer, row, i));
        chosen |= text_equal(texts[4], "chosen");
        explainer_note(explainer, "offer", 0, 0, "`%s` from %s scored %s (%s; %s m away), %s",
                       texts[0], texts[1], texts[2], texts[5], texts[3], reason_for(texts[4]));
    }
    return chosen;
}

static const char *thousandths(struct explainer *explainer, int64_t value) {
    char text[DECIMAL_TEXT_SIZE];
    return explainer_format(explainer, "%s", decimal_format(value, 3, text));
}

static bool note_unseen_interaction(struct explainer *explainer, const char *entity,
                                    int64_t at_us) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT interaction, name, asked_ms FROM interactions WHERE session = ?1 AND actor = ?2 "
        "AND asked_ms <= ?3 AND (end_ms > ?3 OR end_ms IS NULL) ORDER BY interaction LIMIT 1",
        cell_text(entity), cell_milli(at_us));
    if (!explainer_step(explainer, row))
        return false;
    explainer_note(explainer, "in", 0, 0,
                   "interaction %" PRId64 " (`%s`), asked for at %s: in a `wait`, or waiting for "
                   "another role",
                   (int64_t)sqlite3_column_int64(row, 0),
                   explainer_name(explainer_text(explainer, row, 1)),
                   explainer_moment(explainer, explainer_time(row, 2).value));
    return true;
}

/* Returns whether the need is urgent. */
static bool note_need(struct explainer *explainer, const struct need_state *need) {
    bool urgent = need->value.set && need->value.value > need->above;
    if (need->value.set)
        explainer_note(explainer, "need", 0, 0, "%s is %s, which %s its `above` of %s", need->name,
                       thousandths(explainer, need->value.value),
                       urgent ? "is past" : "is not past", thousandths(explainer, need->above));
    else
        explainer_note(explainer, "need", 0, 0, "%s is not a number, so it is ignored", need->name);
    return urgent;
}

static void note_offers(struct explainer *explainer, const struct outlook *outlook) {
    bool urgent = false;
    for (size_t i = 0; i < outlook->needs.count; i++)
        urgent |= note_need(explainer, &outlook->needs.items[i]);
    for (size_t i = 0; i < outlook->offers.count; i++) {
        const struct scored_offer *offer = &outlook->offers.items[i];
        explainer_note(explainer, "offer", 0, 0, "`%s` from %s scores %s (%s m away), %s",
                       offer->name, offer->entity, thousandths(explainer, offer->score),
                       thousandths(explainer, offer->distance_mm),
                       offer->verdict == VERDICT_CHOSEN
                           ? "the best that is open; an idle actor looks at each whole second"
                           : reason_for(type_verdict.names[offer->verdict]));
    }
    if (urgent && !outlook->offers.count)
        explainer_note(explainer, "offer", 0, 0, "none scores above 0 for these needs");
}

void explain_note_idleness(struct explainer *explainer, const char *entity, int64_t at_us) {
    if (at_us >= explainer->length_us)
        return;
    const struct kind *kind = explain_kind_of(explainer, entity, at_us);
    int64_t tick = tick_containing(at_us, explainer->tick_rate);
    struct outlook outlook = {0};
    struct error error;
    bool is_known = kind && !explain_outlook(explainer, entity, tick, &outlook, &error);
    struct following following =
        is_known ? sim_following(explainer->sim, entity) : (struct following){0};
    if (following.target) {
        explainer_note(explainer, "follows", 0, 0,
                       following.is_lost ? "%s, and is standing because there is no way there"
                                         : "%s, and is standing until that is free, or has stopped",
                       following.target);
        return;
    }
    if (note_unseen_interaction(explainer, entity, at_us) || !kind || !kind->needs.count)
        return;
    if (!is_known)
        explainer_note(explainer, "offer", 0, 0, "not known: %s", error.message);
    else if (outlook.held_by)
        explainer_note(explainer, "in", 0, 0, "`%s`, which holds it", outlook.held_by);
    else if (outlook.steered)
        explainer_note(explainer, "offer", 0, 0, "it takes none while it is being steered");
    else if (outlook.resting)
        explainer_note(explainer, "offer", 0, 0,
                       "it takes none for a second, since its last choice came to nothing");
    else
        note_offers(explainer, &outlook);
}

void explain_interaction(struct explainer *explainer, int64_t id) {
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT name, actor, outcome, reason FROM interactions "
                                        "WHERE session = ?1 AND interaction = ?2",
                                        cell_integer(id));
    if (!explainer_step(explainer, row))
        pool_fail(
            explainer->pool, STATUS_BAD_INPUT, "the session has no interaction %" PRId64 "%s", id,
            explainer->start.tick
                ? explainer_format(explainer, "; those that ended before its load at %s are in %s",
                                   explainer_moment(explainer, explainer->start.at_us),
                                   explainer->start.past)
                : "");
    const char *outcome = explainer_text(explainer, row, 2);
    const char *reason = explainer_text(explainer, row, 3);
    explainer->result->summary = explainer_format(
        explainer, "Interaction %" PRId64 " is `%s` by %s: %s%s%s.", id,
        explainer_name(explainer_text(explainer, row, 0)),
        explainer_name(explainer_text(explainer, row, 1)), outcome ? outcome : "still running",
        reason ? ", since " : "", reason ? reason : "");
    explainer_add_finding(explainer, "chain", 1, "%s", explainer->result->summary);
    explain_note_asker(explainer, "root", id);
    explain_note_waits(explainer, id);
    explain_note_canceller(explainer, "stopped", id, (struct maybe_int){0});
}
