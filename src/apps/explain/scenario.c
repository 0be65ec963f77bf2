/* Facts that the tables lack, from the content and the state that the session had at a tick. */
#include "apps/explain/explainer.h"
#include "runtime/restore/recorded_rows.h"

int64_t explain_tick_at(const struct explainer *explainer, int64_t at_us) {
    return fixed_max(
        tick_containing(fixed_min(at_us, explainer->length_us - 1), explainer->tick_rate),
        explainer->start.tick - 1);
}

const struct content *explain_content(struct explainer *explainer, int64_t tick) {
    size_t period = recorded_contents_period(explainer->contents, tick);
    const struct content *content = NULL;
    struct error ignored;
    if (map_get(&explainer->refused_periods, period + 1) ||
        recorded_contents_compile(explainer->contents, period, &content, &ignored))
        map_put(explainer->pool, &explainer->refused_periods, period + 1, explainer);
    return content;
}

const struct world_sample *explain_world(struct explainer *explainer, enum world_view view,
                                         int64_t at_us) {
    struct error error;
    recorded_world_release(&explainer->world);
    at_us =
        fixed_min(fixed_max(at_us, fixed_max(explainer->start.at_us - 1, 0)), explainer->length_us);
    enum status status =
        recorded_world_load_at(explainer->subject->reader, view, at_us, &explainer->world, &error);
    if (status && status != STATUS_DAMAGED && status != STATUS_BAD_INPUT)
        pool_fail_with(explainer->pool, &error);
    return &explainer->world.sample;
}

const struct entity_sample *explain_sample(struct explainer *explainer, enum world_view view,
                                           const char *entity, int64_t at_us) {
    const struct world_sample *world = explain_world(explainer, view, at_us);
    for (size_t i = 0; i < world->entities.count; i++)
        if (text_equal(world->entities.items[i].name, entity))
            return &world->entities.items[i];
    return NULL;
}

static const struct kind *find_kind(const struct content *content, const char *name) {
    if (!content || !name)
        return NULL;
    const struct cast_member *member = map_get_text(&content->members, name);
    return member ? member->kind : map_get_text(&content->kinds, name);
}

const struct kind *explain_kind_of(struct explainer *explainer, const char *entity, int64_t at_us) {
    const struct content *content = explain_content(explainer, explain_tick_at(explainer, at_us));
    const struct kind *kind = find_kind(content, entity);
    if (kind)
        return kind;
    const struct entity_sample *spawned = explain_sample(explainer, WORLD_DECIDED, entity, at_us);
    return spawned ? find_kind(content, spawned->fields.like) : NULL;
}

enum status explain_outlook(struct explainer *explainer, const char *entity, int64_t tick,
                            struct outlook *outlook, struct error *error) {
    struct log_reader *reader = explainer->subject->reader;
    struct sim_def def = {.content = explain_content(explainer, tick),
                          .seed = log_reader_preamble(reader)->header.seed};
    ENSURE(def.content && !explainer->sim);
    struct bytes rows = {0};
    enum status status = recorded_rows_at(reader, tick, &rows, error);
    if (!status)
        status = sim_restore(&def, bytes_span(&rows), &explainer->sim, error);
    bytes_release(&rows);
    return status ? status : sim_outlook(explainer->sim, entity, outlook, error);
}

void explain_release_scenario(struct explainer *explainer) {
    sim_destroy(explainer->sim);
    recorded_world_release(&explainer->world);
    recorded_contents_release(&explainer->own_contents);
}
