/* Compiling a `play` step: a track for each role, a controller for each clip, and each controller's
 * expected start. */
#include "content/compile/members.h"

/* One role's clips, as written and while they are planned. */
struct track_plan {
    struct node *role;
    struct group_member member; /* if the role is a group */
    struct nodes clips, skippable;
    size_t next; /* its first controller that has no time yet */
    int64_t ready_us;
    int64_t last_group;
    struct track_plan *waiting; /* the previous track that is waiting at the same group */
};

struct sync_group {
    size_t absent;
    int64_t start_us;
    struct track_plan *waiting;
};

struct play {
    struct scope *scope;
    struct reader *in;
    struct track_plan *plans;
    struct track *tracks;
    size_t track_count;
    struct map by_lane; /* lane -> track_plan */
    struct controller *controllers;
    const struct clip **clips;
    size_t count;
    struct sync_group *groups;
    VEC(struct track_plan) empty_groups; /* these have no track */
};

static struct track *track_of(const struct play *play, const struct track_plan *plan) {
    return &play->tracks[plan - play->plans];
}

static struct track_plan *plan_of(struct play *play, struct node *role, struct ref ref) {
    size_t lane = lanes_take(play->scope, ref);
    struct track_plan *plan = map_get(&play->by_lane, lane);
    if (!plan) {
        plan = &play->plans[play->track_count++];
        plan->role = role;
        track_of(play, plan)->lane = lane;
        map_put(play->in->pool, &play->by_lane, lane, plan);
    }
    return plan;
}

static void add_clips(struct play *play, struct track_plan *plan, const struct node *role,
                      struct nodes written, bool skippable) {
    struct nodes *clips = skippable ? &plan->skippable : &plan->clips;
    if (clips->count)
        reader_fail(play->in, role->at, "%s and %s are the same role", plan->role->text,
                    role->text);
    *clips = written;
    play->count += clips->count;
    if (play->count > LIMIT_PLAYED_CLIPS && !members_are_resized(play->scope))
        reader_fail(play->in, role->at, "one step plays at most %d clips", LIMIT_PLAYED_CLIPS);
}

/* A group gets a track for each member. */
static void read_role(struct play *play, struct node *role, struct node *value, bool skippable) {
    struct nodes clips =
        value->form == NODE_LIST ? node_one_or_list(value) : (struct nodes){value, 1};
    struct member_loop loop;
    for (members_begin(play->scope, &loop); members_next(&loop);) {
        struct ref ref = names_ref(play->scope, role, "a key of play", ALLOW_PART);
        if (!clips.count)
            reader_fail(play->in, value->at, "%s needs a clip to play", role->text);
        if (!members_exists(&loop)) {
            VEC_PUSH(play->in->pool, &play->empty_groups,
                     (struct track_plan){role, members_current(&loop), .clips = clips});
            continue;
        }
        struct track_plan *plan = plan_of(play, role, ref);
        plan->member = members_current(&loop);
        add_clips(play, plan, role, clips, skippable);
    }
}

static void read_roles(struct play *play, struct node *map, size_t count, bool skippable) {
    for (size_t i = 0; i < count; i++)
        read_role(play, node_key(map, i), node_value(map, i), skippable);
}

static void add_controllers(struct play *play, struct track_plan *plan, size_t first) {
    struct track *track = track_of(play, plan);
    track->first = plan->next = first;
    track->count = plan->clips.count + plan->skippable.count;
    for (size_t i = 0; i < track->count; i++) {
        bool skippable = i >= plan->clips.count;
        const struct node *name =
            skippable ? &plan->skippable.items[i - plan->clips.count] : &plan->clips.items[i];
        const struct clip *clip = names_clip(play->scope->compiler, name);
        if (skippable && clip->moves.set)
            reader_fail(play->in, name->at,
                        "%s has root motion, so it cannot be skippable: where the actor ends up "
                        "would depend on whether it was skipped",
                        clip->name);
        play->clips[first + i] = clip;
        play->controllers[first + i] = (struct controller){
            .track = plan - play->plans,
            .clip = clip->name,
            .length_us = clip->length_us,
            .blend_out_us = clip->blend_out_us,
            .interruptible = clip->interruptible,
            .loop = clip->loop && (i + 1 == plan->clips.count || i + 1 == track->count),
            .skippable = skippable,
            .max_rate = skippable ? 0 : clip->max_rate,
            .branches_us = skippable ? (struct ints){0} : clip->branches_us,
        };
    }
}

static void read_for(struct play *play, struct node *node) {
    int64_t for_us = node_number(play->in, node, "for", &range_duration);
    bool used = false;
    for (size_t i = 0; i < play->track_count; i++) {
        if (!play->plans[i].clips.count)
            continue;
        struct controller *last =
            &play->controllers[play->tracks[i].first + play->plans[i].clips.count - 1];
        if (!last->interruptible)
            reader_fail(play->in, node->at,
                        "\"for\" sets the time of %s, which is not interruptible; give the clip "
                        "\"interruptible: true\", or remove \"for\"",
                        last->clip);
        last->for_us = for_us;
        used = true;
    }
    if (!used && !play->empty_groups.count)
        reader_fail(play->in, node->at, "\"for\" needs a clip that is not skippable");
}

static void read_ik(struct play *play, struct node *role, struct node *target) {
    size_t played = play->track_count;
    struct member_loop loop;
    for (members_begin(play->scope, &loop); members_next(&loop);) {
        struct ref ref = names_ref(play->scope, role, "a key of ik", ALLOW_PART);
        if (!members_exists(&loop))
            continue;
        struct track *track = track_of(play, plan_of(play, role, ref));
        if (play->track_count > played)
            reader_fail(play->in, role->at,
                        "%s plays no clip in this step, so it cannot have an ik target",
                        role->text);
        track->ik = members_glance(play->scope, target, "an ik target", ALLOW_PLACE);
    }
}

static _Noreturn void fail_sync_clip(struct play *play, const struct node *name) {
    struct nearest nearest = {.word = name->text};
    bool skippable = false;
    for (size_t i = 0; i < play->count; i++) {
        const struct controller *controller = &play->controllers[i];
        if (node_is_word(name, controller->clip) && !controller->skippable)
            reader_fail(play->in, name->at, "%s is already in an earlier sync group", name->text);
        skippable |= node_is_word(name, controller->clip);
        nearest_offer(&nearest, controller->clip);
    }
    if (skippable)
        reader_fail(play->in, name->at, "%s is skippable, so a sync group cannot wait for it",
                    name->text);
    reader_fail(play->in, name->at,
                "the sync group names \"%s\", which this step does not play; did you mean \"%s\"?",
                name->text, nearest.best);
}

/* Returns whether the role has the clip in this group, perhaps from an earlier mention. */
static bool join_group(struct play *play, struct track_plan *plan, const struct node *name,
                       const struct clip *clip, int64_t group) {
    size_t first = track_of(play, plan)->first;
    for (size_t i = first; i < first + plan->clips.count; i++) {
        struct controller *controller = &play->controllers[i];
        if (play->clips[i] != clip || (controller->sync && controller->sync != group))
            continue;
        if (controller->sync)
            return true;
        if (plan->last_group == group)
            reader_fail(play->in, name->at,
                        "this sync group has two clips of %s, which cannot start together",
                        plan->role->text);
        controller->sync = plan->last_group = group;
        play->groups[group - 1].absent++;
        return true;
    }
    return false;
}

static void read_group(struct play *play, struct node *list, int64_t group) {
    if (list->form != NODE_LIST || !list->count)
        reader_fail(play->in, list->at, "sync is a list of groups of clips, as [[hug_a, hug_b]]");
    for (size_t i = 0; i < list->count; i++) {
        const struct node *name = &list->items[i];
        const struct clip *clip = map_get_text(&play->scope->compiler->content->clips,
                                               node_name(play->in, name, "a clip"));
        reader_spend(play->in, name->at, play->count);
        bool found = false;
        for (size_t j = 0; j < play->track_count; j++)
            found |= join_group(play, &play->plans[j], name, clip, group);
        if (!found && !play->empty_groups.count)
            fail_sync_clip(play, name);
    }
}

/* Assigns start times to a track's clips, until it reaches a group that other tracks have not. If
 * it is the last to reach a group, returns the list of that group's tracks, which can now continue.
 */
static struct track_plan *advance(struct play *play, struct track_plan *plan) {
    struct track *track = track_of(play, plan);
    for (; plan->next < track->first + track->count; plan->next++) {
        struct controller *controller = &play->controllers[plan->next];
        struct sync_group *group = controller->sync ? &play->groups[controller->sync - 1] : NULL;
        if (group && group->absent) {
            group->start_us = fixed_max(group->start_us, plan->ready_us);
            plan->waiting = group->waiting;
            group->waiting = plan;
            return --group->absent ? NULL : plan;
        }
        controller->start_us = group ? group->start_us : plan->ready_us;
        plan->ready_us = controller->start_us + controller_span_us(controller);
        if (!controller->skippable)
            track->release_us = plan->ready_us;
        if (plan->ready_us > LIMIT_TIME_US)
            reader_fail(play->in, plan->role->at, "these clips last more than a year");
    }
    return NULL;
}

static void plan(struct play *play, struct position sync_at) {
    struct track_plan **ready = arena_alloc(&play->in->scratch, play->track_count, sizeof(void *));
    size_t count = 0;
    for (; count < play->track_count; count++)
        ready[count] = &play->plans[count];
    while (count)
        for (struct track_plan *freed = advance(play, ready[--count]); freed;
             freed = freed->waiting)
            ready[count++] = freed;
    for (size_t i = 0; i < play->track_count; i++)
        if (play->plans[i].next < play->tracks[i].first + play->tracks[i].count)
            reader_fail(play->in, sync_at,
                        "these sync groups wait for each other, so %s would never start %s; have "
                        "every role reach them in the same order",
                        play->plans[i].role->text, play->controllers[play->plans[i].next].clip);
}

static void read_sync(struct play *play, struct node *map) {
    struct nodes groups = node_list(play->in, node_get(map, "sync"), "sync");
    play->groups = arena_alloc(&play->in->scratch, groups.count, sizeof *play->groups);
    /* A sync group with only the clips of an empty group gets no number. */
    for (size_t i = 0, used = 0; i < groups.count; i++) {
        read_group(play, &groups.items[i], (int64_t)used + 1);
        used += play->groups[used].absent > 0;
    }
    plan(play, groups.count ? groups.items->at : map->at);
}

/* An empty group's clips are sources too, so that their handlers are compiled as at any size. */
static void read_events(struct play *play, struct node *handlers, struct step *step) {
    struct pool *pool = play->in->pool;
    VEC(struct event_source) sources = {0};
    for (size_t i = 0; i < play->count; i++) {
        const struct track_plan *plan = &play->plans[play->controllers[i].track];
        VEC_PUSH(pool, &sources,
                 (struct event_source){plan->role->text, play->controllers[i].start_us,
                                       play->clips[i]->events.items, play->clips[i]->events.count,
                                       plan->member});
    }
    for (size_t i = 0; i < play->empty_groups.count; i++) {
        const struct track_plan *plan = &play->empty_groups.items[i];
        for (size_t k = 0; k < plan->clips.count; k++) {
            const struct clip *clip = names_clip(play->scope->compiler, &plan->clips.items[k]);
            VEC_PUSH(pool, &sources,
                     (struct event_source){plan->role->text, 0, clip->events.items,
                                           clip->events.count, plan->member});
        }
    }
    events_compile(play->scope, handlers, sources.items, sources.count, step);
    pool_free(pool, sources.items);
    pool_free(pool, play->empty_groups.items);
}

static struct refs read_also_blocks(struct scope *scope, struct node *map) {
    struct nodes names = node_one_or_list(node_get(map, "also_blocks"));
    VEC(struct ref) found = {0};
    for (size_t i = 0; i < names.count; i++) {
        struct member_loop loop;
        for (members_begin(scope, &loop); members_next(&loop);) {
            struct ref ref = names_ref(scope, &names.items[i], "also_blocks", ALLOW_PART);
            if (members_exists(&loop))
                VEC_PUSH(scope->in->pool, &found, ref);
        }
    }
    struct refs refs = {
        reader_keep_copy(scope->in, map->at, found.items, found.count, sizeof(struct ref)),
        found.count};
    pool_free(scope->in->pool, found.items);
    return refs;
}

/* Returns how many tracks the keys of `play` or `skippable` can have. */
static size_t count_tracks(struct play *play, struct node *map, size_t count) {
    size_t tracks = count;
    for (size_t i = 0; play->scope->expansion && i < count; i++) {
        struct member_loop loop;
        for (members_begin(play->scope, &loop); members_next(&loop);) {
            names_ref(play->scope, node_key(map, i), "a key of play", ALLOW_PART);
            tracks += loop.index > 0;
        }
    }
    return tracks;
}

static void read_tracks(struct play *play, struct node *map) {
    struct reader *in = play->in;
    size_t played = node_pairs(in, node_get(map, "play"), "play");
    size_t skippable = node_pairs(in, node_get(map, "skippable"), "skippable");
    if (!played && !skippable)
        reader_fail(in, map->at, "play needs a role and a clip, as {play: {ann: wave}}");
    /* With room for a role that only `ik` names, which is then refused. */
    size_t room = count_tracks(play, node_get(map, "play"), played) +
                  count_tracks(play, node_get(map, "skippable"), skippable) + 1;
    play->plans = arena_alloc(&in->scratch, room, sizeof *play->plans);
    play->tracks = reader_keep(in, map->at, room, sizeof *play->tracks);
    read_roles(play, node_get(map, "play"), played, false);
    read_roles(play, node_get(map, "skippable"), skippable, true);
    struct node *ik = node_get(map, "ik");
    for (size_t i = 0, count = node_pairs(in, ik, "ik"); i < count; i++)
        read_ik(play, node_key(ik, i), node_value(ik, i));
    map_release(in->pool, &play->by_lane);

    play->controllers = reader_keep(in, map->at, play->count, sizeof *play->controllers);
    play->clips = reader_keep(in, map->at, play->count, sizeof(void *));
    for (size_t i = 0, first = 0; i < play->track_count; first += play->tracks[i++].count)
        add_controllers(play, &play->plans[i], first);
}

void play_compile(struct scope *scope, struct node *map, struct step *step) {
    struct play play = {.scope = scope, .in = scope->in};
    read_tracks(&play, map);
    if (node_get(map, "for"))
        read_for(&play, node_get(map, "for"));
    read_sync(&play, map);
    step->tracks.items = play.tracks;
    step->tracks.count = play.track_count;
    step->controllers.items = play.controllers;
    step->controllers.count = play.count;
    step->clips = play.clips;
    step->also_blocks = read_also_blocks(scope, map);
    read_events(&play, node_get(map, "events"), step);
}
