/* What a hook can learn of entities and their parts. In a draft, that includes those that it has
 * spawned. */
#include "base/sort.h"
#include "content/limits.h"
#include "content/listable.h"
#include "content/names.h"
#include "content/tags.h"
#include "sim/hooks/hook_draft.h"
#include "sim/senses/senses.h"
#include "sim/senses/sight.h"
#include "sim/steps/step.h"

#include <stdio.h>
#include <string.h>

struct entity *host_living(const struct sim *sim, const char *name) {
    struct entity *entity = name ? map_get_text(&sim->entities, name) : NULL;
    if (entity_is_alive(entity))
        return entity;
    const struct drafted_entity *drafted = name ? hook_drafted(sim, name) : NULL;
    return drafted && drafted->stand_in ? &drafted->stand_in->entity : NULL;
}

struct resolved_role hook_role_named(const struct sim *sim, const char *name) {
    struct entity *entity = host_living(sim, name);
    const char *dot = entity || !name ? NULL : strrchr(name, '.');
    char owner[LIMIT_NAME_BYTES + 1];
    if (!dot || dot - name > LIMIT_NAME_BYTES)
        return (struct resolved_role){.entity = entity};
    (void)snprintf(owner, sizeof owner, "%.*s", (int)(dot - name), name);
    entity = host_living(sim, owner);
    const struct part *part = entity ? kind_part(entity->kind, dot + 1) : NULL;
    return part ? (struct resolved_role){.entity = entity, .part = part->name}
                : (struct resolved_role){0};
}

bool host_entity(const struct sim *sim, const char *name, struct host_entity *entity) {
    struct resolved_role role = hook_role_named(sim, name);
    const struct entity *found = role.entity;
    if (!found)
        return false;
    struct pose pose = pose_of(sim, found);
    *entity = (struct host_entity){.name = found->name,
                                   .like = found->kind->name,
                                   .parent = found->fields->parent,
                                   .tags = &found->kind->tags,
                                   .at = pose.at,
                                   .facing = pose.facing,
                                   .actor = found->kind->actor,
                                   .busy = found->queued.first || found->busy.first};
    struct spot spot;
    if (role.part && role_spot(sim, role, &spot)) {
        entity->part = role.part;
        entity->parent = found->name;
        entity->tags = &kind_part(found->kind, role.part)->tags;
        entity->at = spot.at;
        entity->facing = spot.facing.set ? spot.facing.value : pose.facing;
    }
    return true;
}

bool host_sees(const struct sim *sim, const char *watcher, const char *other) {
    return sight_can_see(sim, host_living(sim, watcher), host_living(sim, other));
}

bool host_place(const struct sim *sim, const char *name, struct point *at) {
    const struct door_def *door = map_get_text(&sim->content->door_names, name);
    struct spot spot;
    if (door && !host_living(sim, name))
        spot.approach = door->at;
    else if (!role_spot(sim, hook_role_named(sim, name), &spot))
        return false;
    *at = spot.approach;
    return true;
}

struct point host_floor_at(const struct sim *sim, struct point at) {
    return level_floor_at(sim->content->level, at.x, at.z);
}

/* ---- Lists */

struct listed {
    int64_t distance_mm, order, index;
    const char *name;
};

struct name_listing {
    struct sim *sim;
    const char *name;
    struct point centre;
    int64_t radius_mm;
    void (*gather)(struct name_listing *listing);
    VEC(struct listed) found;
    struct host_names *names;
};

static int by_distance_and_order(const void *first, const void *second) {
    const struct listed *a = first;
    const struct listed *b = second;
    if (a->distance_mm != b->distance_mm)
        return compare_numbers(a->distance_mm, b->distance_mm);
    return a->order != b->order ? compare_numbers(a->order, b->order)
                                : compare_numbers(a->index, b->index);
}

static void gather_and_sort(void *context) {
    struct name_listing *listing = context;
    listing->gather(listing);
    size_t count = listing->found.count;
    const char **names = SCRATCH(listing->sim, const char *, count);
    if (count)
        sort_items(listing->found.items, count, sizeof(struct listed), by_distance_and_order);
    for (size_t i = 0; i < count; i++)
        names[i] = listing->found.items[i].name;
    *listing->names = (struct host_names){names, count};
}

static enum status list_names(struct name_listing listing, struct error *error) {
    enum status status = pool_run(&listing.sim->pool, gather_and_sort, &listing, error);
    VEC_RELEASE(&listing.sim->pool, &listing.found);
    return status;
}

/* `part` may be NULL. */
static void add(struct name_listing *listing, const struct entity *entity, const struct part *part,
                int64_t distance_mm) {
    struct listed item = {distance_mm, entity->order, (int64_t)listing->found.count, entity->name};
    if (!entity_is_alive(entity))
        return;
    if (part) {
        size_t size = strlen(entity->name) + strlen(part->name) + sizeof ".";
        char *name = SCRATCH(listing->sim, char, size);
        (void)snprintf(name, size, "%s.%s", entity->name, part->name);
        item.name = name;
    }
    VEC_PUSH(&listing->sim->pool, &listing->found, item);
}

static void gather_near(struct name_listing *listing) {
    struct sim *sim = listing->sim;
    const struct hook_draft *draft = hook_draft_of(sim);
    struct entities near = nearby_actors(sim, listing->centre, listing->radius_mm);
    for (size_t i = 0; i < near.count; i++)
        add(listing, near.items[i], NULL,
            point_distance(listing->centre, pose_position(sim, near.items[i])));
    LIST_EACH (actor, draft ? &draft->new_actors : &(struct list){0}, struct stand_in, in_actors) {
        if (point_distance_squared(actor->fields.at, listing->centre) <=
            (uint64_t)listing->radius_mm * (uint64_t)listing->radius_mm)
            add(listing, &actor->entity, NULL, point_distance(listing->centre, actor->fields.at));
    }
}

enum status host_near(struct sim *sim, struct point centre, int64_t radius_mm,
                      struct host_names *actors, struct error *error) {
    return list_names((struct name_listing){.sim = sim,
                                            .centre = centre,
                                            .radius_mm = radius_mm,
                                            .gather = gather_near,
                                            .names = actors},
                      error);
}

static void gather_children(struct name_listing *listing) {
    const struct entity *parent = host_living(listing->sim, listing->name);
    LIST_EACH (child, parent ? &parent->children : &(struct list){0}, struct entity, in_parent) {
        add(listing, child, NULL, 0);
    }
}

enum status host_children(struct sim *sim, const char *entity, struct host_names *children,
                          struct error *error) {
    return list_names(
        (struct name_listing){
            .sim = sim, .name = entity, .gather = gather_children, .names = children},
        error);
}

static void add_copies(struct name_listing *listing, struct tag_bearer bearer) {
    const struct hook_draft *draft = hook_draft_of(listing->sim);
    const struct list *drafted = draft ? map_get_text(&draft->new_copies, bearer.kind->name) : NULL;
    const struct list *lists[] = {entity_copies(listing->sim, bearer.kind), drafted};
    for (size_t i = 0; i < COUNT_OF(lists) && lists[i]; i++) {
        LIST_EACH (entity, lists[i], struct entity, in_copies) {
            add(listing, entity, bearer.part, 0);
        }
    }
}

static void gather_all(struct name_listing *listing) {
    struct sim *sim = listing->sim;
    const struct content *content = sim->content;
    const char *name = listing->name;
    const struct name_list *kinds = &content->names->kinds;
    const struct tag *tag = name ? tag_named(content, name) : NULL;
    const struct kind *kind = name ? map_get_text(&content->kinds, name) : NULL;
    struct resolved_role one = hook_role_named(sim, name);
    struct error unknown;
    if (!name) {
        for (size_t i = 0; i < kinds->count; i++)
            add_copies(listing,
                       (struct tag_bearer){map_get_text(&content->kinds, kinds->items[i]), NULL});
    } else if (tag) {
        for (size_t i = 0; i < tag->bearers.count; i++)
            add_copies(listing, tag->bearers.items[i]);
    } else if (kind) {
        add_copies(listing, (struct tag_bearer){kind, NULL});
    } else if (one.entity) {
        add(listing, one.entity, one.part ? kind_part(one.entity->kind, one.part) : NULL, 0);
    } else if (!hook_was_passed(sim->running_hook, name) &&
               names_check_listable(content, name, &unknown)) {
        pool_fail_with(&sim->pool, &unknown);
    }
}

enum status host_all(struct sim *sim, const char *name, struct host_names *entities,
                     struct error *error) {
    return list_names(
        (struct name_listing){.sim = sim, .name = name, .gather = gather_all, .names = entities},
        error);
}
