/* Facts that the tables lack, from the compiled scenario or from simulating the session again. */
#include "apps/explain/explainer.h"

const struct content *explain_content(struct explainer *explainer) {
    const struct explain_subject *subject = explainer->subject;
    struct content *compiled = NULL;
    struct error ignored;
    if (subject->content)
        return subject->content;
    if (!explainer->tried_compiling && !session_shown_content(subject->reader, &compiled, &ignored))
        explainer->compiled = compiled;
    else
        content_destroy(compiled);
    explainer->tried_compiling = true;
    return explainer->compiled;
}

static const struct kind *find_kind(const struct content *content, const char *name) {
    if (!content || !name)
        return NULL;
    const struct cast_member *member = map_get_text(&content->members, name);
    return member ? member->kind : map_get_text(&content->kinds, name);
}

const struct kind *explain_kind_of(struct explainer *explainer, const char *entity) {
    const struct content *content = explain_content(explainer);
    const struct kind *kind = find_kind(content, entity);
    if (kind)
        return kind;
    sqlite3_stmt *row = EXPLAINER_QUERY(explainer,
                                        "SELECT json_extract(detail, '$.like') FROM ops "
                                        "WHERE session = ?1 AND kind = 'spawn' AND actor = ?2",
                                        cell_text(entity));
    return explainer_step(explainer, row) ? find_kind(content, store_column_text(row, 0)) : NULL;
}

enum status explain_outlook(struct explainer *explainer, const char *entity, int64_t tick,
                            struct outlook *outlook, struct error *error) {
    struct log_reader *reader = explainer->subject->reader;
    struct sim_driver *driver = &explainer->driver;
    ENSURE(!explainer->def.content);
    explainer->def = (struct session_def){.content = explain_content(explainer),
                                          .seed = log_reader_preamble(reader)->header.seed,
                                          .parent = &explainer->history};
    if (input_history_load(reader, tick + 1, &explainer->history, error) ||
        sim_driver_start(driver, &explainer->def, error))
        return error->status;
    while (sim_summary(driver->sim).ticks <= tick)
        if (sim_driver_tick(driver, error))
            return error->status;
    return sim_outlook(driver->sim, entity, outlook, error);
}

void explain_release_scenario(struct explainer *explainer) {
    sim_driver_release(&explainer->driver);
    input_history_release(&explainer->history);
    content_destroy(explainer->compiled);
}
