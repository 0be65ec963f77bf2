/* Matches entities to the edited cast by name: who leaves, who appears, and what each `does`. */
#include "sim/reload/reload.h"
#include "sim/state/solid.h"
#include "sim/steps/effect.h"
#include "sim/steps/refit.h"

static const struct cast_member *member_of(const struct content *content,
                                           const struct entity *entity) {
    return map_get_text(&content->members, entity->name);
}

static const struct cast_member *newly_declared(const struct edit *edit,
                                                const struct entity *entity) {
    return member_of(edit->before, entity) ? NULL : member_of(edit->after, entity);
}

const char *cast_why_gone(const struct edit *edit, const struct entity *entity) {
    const struct entity_fields *fields = entity->fields;
    if (!fields->born)
        return member_of(edit->after, entity) ? NULL : "it is no longer declared";
    if (!entity->door && map_get_text(&edit->after->door_names, entity->name))
        return "a door has taken its name";
    if (edit->after->world && text_equal(entity->name, edit->after->world->name))
        return "the top-level vars have taken its name";
    const struct cast_member *rival = newly_declared(edit, entity);
    if (rival && (fields->unborn || !text_equal(rival->kind->name, fields->like)))
        return "a declared entity has taken its name";
    return map_get_text(&edit->after->kinds, fields->like) ? NULL
                                                           : "its kind is no longer declared";
}

const struct kind *cast_next_kind(const struct edit *edit, const struct entity *entity) {
    if (cast_why_gone(edit, entity))
        return NULL;
    return entity->fields->born ? map_get_text(&edit->after->kinds, entity->fields->like)
                                : member_of(edit->after, entity)->kind;
}

static void dismiss(struct sim *sim, struct entity *entity, const char *why) {
    adjustment_put(sim, "removed", entity->name, 0, "%s was removed, because %s", entity->name,
                   why);
    effect_emit(sim, &(struct timer_fields){.op = {.kind = OP_REMOVE, .actor = entity->name}});
}

/* Returns whether the edit takes away a player of the request, or the part that it uses. */
static bool loses_player(const struct edit *edit, struct request request) {
    for (size_t i = 0; i < request.roles.count; i++) {
        const struct binding *role = &request.roles.items[i];
        const struct entity *player = entity_named(edit->sim, role->entity);
        if (!player || !player->row)
            continue;
        const struct kind *kind = cast_next_kind(edit, player);
        if (!kind ||
            (role->part && kind_part(player->kind, role->part) && !kind_part(kind, role->part)))
            return true;
    }
    return false;
}

static bool has_does_of(struct sim *sim, const struct entity *entity, const struct kind *kind) {
    return request_equal(entity->fields->does, role_request(sim, NULL, &kind->does, entity->name));
}

bool cast_changes_does(const struct edit *edit, const struct entity *entity) {
    const struct kind *kind = cast_next_kind(edit, entity);
    return kind && has_does_of(edit->sim, entity, entity->kind) &&
           !has_does_of(edit->sim, entity, kind);
}

static void refit_does(const struct edit *edit, struct entity *entity, const struct kind *kind) {
    struct sim *sim = edit->sim;
    const struct request had = entity->fields->does;
    struct request does = had;
    bool is_default = has_does_of(sim, entity, entity->kind);
    bool kept =
        !is_default && (!does.name || (request_refit(edit, &does) && !loses_player(edit, does)));
    if (!kept)
        does = role_request(sim, NULL, &kind->does, entity->name);
    if (request_equal(had, does))
        return;
    if (!kept)
        adjustment_put(sim, "does", entity->name, 0, "%s does %s from now on", entity->name,
                       does.name ? does.name : "nothing by itself");
    journal_set(&sim->journal, entity->row, FIELD_ENTITY_DOES, &does);
    lanes_wake(sim, entity);
}

static void refit_shuns(const struct edit *edit, struct entity *entity) {
    struct shuns shuns = entity->fields->shuns;
    struct shun *kept = SCRATCH(edit->sim, struct shun, shuns.offers.count);
    size_t count = 0;
    for (size_t i = 0; i < shuns.offers.count; i++)
        if (map_get_text(&edit->after->programs, shuns.offers.items[i].name))
            kept[count++] = shuns.offers.items[i];
    if (count < shuns.offers.count)
        journal_set(&edit->sim->journal, entity->row, FIELD_ENTITY_SHUNS,
                    &(struct shuns){{kept, count}, shuns.until_us});
}

static void refit_entity(const struct edit *edit, struct entity *entity, const struct kind *kind) {
    struct sim *sim = edit->sim;
    if (entity->fields->born && newly_declared(edit, entity)) {
        adjustment_put(sim, "adopted", entity->name, 0,
                       "%s, which had been spawned, is now the declared entity of that name",
                       entity->name);
        journal_set_int(&sim->journal, entity->row, FIELD_ENTITY_BORN, 0);
    }
    if (kind->actor != entity->kind->actor)
        adjustment_put(sim, "retyped", entity->name, 0, "%s is now an %s", entity->name,
                       kind->actor ? "actor" : "object");
    if (!kind->actor && steer_is_on(entity)) {
        route_end_steered(sim, entity);
        journal_set(&sim->journal, entity->row, FIELD_ENTITY_VELOCITY, &(struct point){0});
        lanes_wake(sim, entity);
    }
    if (!text_equal(kind->name, entity->fields->like))
        journal_set_text(&sim->journal, entity->row, FIELD_ENTITY_LIKE, kind->name);
    if (!solid_is_same(kind->solid, entity->kind->solid)) {
        struct entity_fields fields;
        solid_describe(kind, &fields);
        journal_set(&sim->journal, entity->row, FIELD_ENTITY_SOLID, &fields.solid);
        journal_set(&sim->journal, entity->row, FIELD_ENTITY_SOLID_AT, &fields.solid_at);
    }
    refit_does(edit, entity, kind);
    refit_shuns(edit, entity);
    variables_refit(edit, entity, kind);
}

void cast_refit(const struct edit *edit) {
    struct entities all = reload_entities(edit->sim);
    for (size_t i = 0; i < all.count; i++) {
        const struct kind *kind = cast_next_kind(edit, all.items[i]);
        if (kind)
            refit_entity(edit, all.items[i], kind);
    }
    for (size_t i = 0; i < all.count; i++) {
        struct entity *entity = all.items[i];
        const char *why = entity->row ? cast_why_gone(edit, entity) : NULL;
        if (why)
            dismiss(edit->sim, entity, why);
    }
}

static void add_member(struct sim *sim, const struct cast_member *member) {
    const struct kind *kind = member->kind;
    struct entity *entity = entity_named(sim, member->name);
    struct entity_fields fields = {.like = kind->name,
                                   .at = content_start(sim->content, member, sim->seed),
                                   .facing = kind->facing,
                                   .does = role_request(sim, NULL, &kind->does, entity->name),
                                   .unborn = true};
    adjustment_put(sim, "added", entity->name, 0, "%s appeared where it is declared", entity->name);
    sim->journal.op = emit_next_op(sim);
    entity_create(sim, entity, &fields);
    effect_emit(sim, &(struct timer_fields){.op = {.kind = OP_SPAWN,
                                                   .actor = entity->name,
                                                   .like = kind->name,
                                                   .at = SOME_POINT(fields.at),
                                                   .facing = SOME_INT(fields.facing),
                                                   .vars = kind->vars}});
    sim->journal.op = 0;
}

static void show_parent(struct sim *sim, const struct entity *entity) {
    emit_op(sim, &(struct op){.kind = OP_PARENT,
                              .actor = entity->name,
                              .parent = entity->fields->parent,
                              .socket = entity->fields->socket});
}

/* Only a spawn tells the game an entity's kind. It replaces the entity that is shown, so the game
 * must also be told again what that carries, and how it moves. */
static void show_as_new_kind(struct sim *sim, struct entity *entity) {
    struct pose pose = pose_of(sim, entity);
    struct var *room = SCRATCH(sim, struct var, entity->vars.count);
    struct vars vars = entity_vars_into(sim, entity, room);
    for (size_t i = 0; i < vars.count; i++)
        room[i].trend.since_us = 0;
    emit_op(sim, &(struct op){.kind = OP_SPAWN,
                              .actor = entity->name,
                              .like = entity->kind->name,
                              .at = SOME_POINT(pose.at),
                              .facing = SOME_INT(pose.facing),
                              .vars = vars});
    struct entities all = entity->children.first ? reload_entities(sim) : (struct entities){0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->parent == entity)
            show_parent(sim, all.items[i]);
    const struct route_fields *route = pose_route(entity);
    if (entity->parent)
        show_parent(sim, entity);
    else if (route && !route->speed)
        route_put(sim, entity, SOME_POINT(course_position(&route->course, NEVER_US)));
}

bool cast_is_recast(const struct edit *edit, const struct entity *entity) {
    const struct cast_member *former = member_of(edit->before, entity);
    return former && entity->row && !entity->fields->born &&
           !text_equal(former->kind->name, entity->kind->name);
}

/* An object that play has left alone is scenery, and follows its declaration. */
static void place_scenery(const struct edit *edit, struct entity *entity) {
    const struct cast_member *member = member_of(edit->before, entity);
    const struct entity_fields *fields = entity->fields;
    if (!member || !entity_is_alive(entity) || fields->born || entity->parent || entity->route)
        return;
    const struct kind *former = member->kind;
    const struct kind *kind = entity->kind;
    bool moves = !kind->random_at && (former->random_at || !point_equal(former->at, kind->at));
    bool turns = former->facing != kind->facing && fields->facing == former->facing;
    if (former->actor || kind->actor || (!moves && !turns) ||
        !point_equal(fields->at, content_start(edit->before, member, edit->sim->seed)))
        return;
    adjustment_put(edit->sim, "placed", entity->name, 0, "%s was put where it is now declared",
                   entity->name);
    effect_emit(edit->sim, &(struct timer_fields){
                               .op = {.kind = OP_PLACE,
                                      .actor = entity->name,
                                      .at = SOME_POINT(moves ? kind->at : fields->at),
                                      .facing = SOME_INT(turns ? kind->facing : fields->facing)}});
}

bool cast_is_newly_placed(const struct edit *edit, const struct entity *entity) {
    const struct cast_member *former = member_of(edit->before, entity);
    const struct kind *kind = entity->kind;
    return !entity->fields->born && point_equal(entity->fields->at, kind->at) &&
           (!former || (!kind->actor && !point_equal(former->kind->at, kind->at)));
}

static void show_changes(const struct edit *edit, struct entity *entity) {
    struct sim *sim = edit->sim;
    const struct kind *former = cast_former_kind(edit, entity);
    if (cast_is_recast(edit, entity))
        adjustment_put(sim, "retyped", entity->name, 0, "%s is now like %s", entity->name,
                       entity->kind->name);
    else if (former && entity_is_alive(entity) &&
             !solid_is_same(former->solid, entity->kind->solid))
        adjustment_put(sim, "reshaped", entity->name, 0, "%s's solid has changed", entity->name);
    else
        return;
    show_as_new_kind(sim, entity);
    solid_renew(sim, entity);
    if (former && former->solid)
        steer_plan_again(sim);
}

void cast_add_new(const struct edit *edit) {
    struct sim *sim = edit->sim;
    for (size_t i = 0; i < edit->after->cast.count; i++) {
        const struct cast_member *member = &edit->after->cast.items[i];
        struct entity *entity = entity_named(sim, member->name);
        if (!entity->row && newly_declared(edit, entity))
            add_member(sim, member);
        else if (entity->row)
            show_changes(edit, entity);
        place_scenery(edit, entity);
        arena_reset(&sim->scratch);
    }
    struct entities all = reload_entities(sim);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->fields->born)
            show_changes(edit, all.items[i]);
}

const struct kind *cast_former_kind(const struct edit *edit, const struct entity *entity) {
    const struct cast_member *former =
        entity->fields->born ? NULL : member_of(edit->before, entity);
    return former ? former->kind : map_get_text(&edit->before->kinds, entity->fields->like);
}
