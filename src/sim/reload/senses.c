/* Ends the visits and sightings that an edit rules out, and makes watchers look again. An actor
 * leaves and enters zones that have only moved, or are new, by itself: see visits_set. */
#include "sim/reload/reload.h"
#include "sim/senses/sight.h"
#include "sim/state/entity.h"

static bool looks_for(const struct sight *sight, const char *name, const struct kind *kind) {
    return sight &&
           ((kind->actor && !sight->narrow) || senses_find(&sight->named, name, kind->name));
}

/* A sighting of an entity that leaves ends when it is removed. */
static void end_sightings(const struct edit *edit, struct entity *watcher,
                          const struct sight *sight) {
    for (size_t i = 0; i < watcher->sightings.count;) {
        const struct entity *target = watcher->sightings.items[i].target;
        const struct kind *kind = cast_next_kind(edit, target);
        if (!kind || looks_for(sight, target->name, kind))
            i++;
        else
            sighting_end(edit->sim, watcher, i, NULL);
    }
}

void senses_end_misfits(const struct edit *edit) {
    struct sim *sim = edit->sim;
    const struct map *zones = &edit->after->zones.by_name;
    struct entities all = reload_entities(sim);
    for (size_t i = 0; i < all.count; i++) {
        struct entity *entity = all.items[i];
        const struct kind *kind = cast_next_kind(edit, entity);
        if (!kind)
            continue;
        end_sightings(edit, entity, kind->sight);
        for (size_t k = 0; k < entity->zones.count;) {
            if (kind->actor && map_get_text(zones, entity->zones.items[k]->name))
                k++;
            else
                visits_leave(sim, entity, k);
        }
    }
}

static bool cones_differ(const struct sight *a, const struct sight *b) {
    return a->range_mm != b->range_mm || a->fov != b->fov || a->height_mm != b->height_mm ||
           a->period != b->period;
}

/* Returns whether a look could now give another result than it would have. */
static bool sight_differs(const struct edit *edit, const struct sight *before,
                          const struct sight *after, struct entities all) {
    if (!before || cones_differ(before, after))
        return true;
    for (size_t i = 0; i < all.count; i++) {
        const struct entity *other = all.items[i];
        const struct kind *former = cast_former_kind(edit, other);
        bool sought = looks_for(after, other->name, other->kind);
        if (former && (sought != looks_for(before, other->name, former) ||
                       (sought && former->actor != other->kind->actor)))
            return true;
    }
    return false;
}

void senses_look_again(const struct edit *edit) {
    struct sim *sim = edit->sim;
    int64_t period = edit->after->longest_look_period;
    struct entities all = reload_entities(sim);
    struct map compared = {0}; /* kinds, by name */
    bool differs = edit->moves_walls;
    for (size_t i = 0; !differs && i < all.count; i++) {
        const struct kind *kind = all.items[i]->kind;
        const struct kind *former = cast_former_kind(edit, all.items[i]);
        if (!kind->sight || !former || map_get_text(&compared, kind->name))
            continue;
        map_put_text(&sim->pool, &compared, kind->name, kind);
        differs = sight_differs(edit, former->sight, kind->sight, all);
    }
    map_release(&sim->pool, &compared);
    if (period && differs)
        journal_set_int(&sim->journal, sim->session, FIELD_SESSION_LOOKS_UNTIL,
                        sim->summary.ticks + 1 + period);
}
