/* Why an idle actor chose what it did. */
#include "store/explainer.h"

static const struct {
    const char *verdict, *words;
} reasons[] = {
    {"chosen", "chosen"},
    {"outscored", "outscored"},
    {"too_far", "passed over: farther than its `within`"},
    {"unmet", "passed over: its `if` did not hold"},
    {"occupied", "passed over: someone that it needs was doing something else"},
    {"claimed", "passed over: what it claims was taken"},
    {"failed", "passed over: it had just ended busy or unreachable"},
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

static void tell_interaction(struct explainer *explainer, const void *question) {
    int64_t id = *(const int64_t *)question;
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT name, actor, outcome, reason FROM interactions "
                                        "WHERE session = ?1 AND interaction = ?2",
                                        cell_integer(id));
    if (!explainer_step(explainer, row))
        pool_fail(explainer->pool, STATUS_BAD_INPUT, "the session has no interaction %" PRId64, id);
    const char *outcome = explainer_text(explainer, row, 2);
    const char *reason = explainer_text(explainer, row, 3);
    explainer->result->summary = explainer_format(
        explainer, "Interaction %" PRId64 " is `%s` by %s: %s%s%s.", id,
        explainer_name(explainer_text(explainer, row, 0)),
        explainer_name(explainer_text(explainer, row, 1)), outcome ? outcome : "still running",
        reason ? ", since " : "", reason ? reason : "");
    explainer_find(explainer, "chain", 1, "%s", explainer->result->summary);
    explain_note_asker(explainer, "root", id, 0);
}

enum status explain_interaction(const struct explain_subject *subject, int64_t interaction,
                                struct explanation *result, struct error *error) {
    return explainer_run(subject, tell_interaction, &interaction, result, error);
}
