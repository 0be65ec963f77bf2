/* Counts the lanes that are waiting at each step. */
#include "sim/schedule/arrivals.h"

#include "sim/schedule/lane.h"

enum { LEAST_LANES = 8 }; /* with fewer, visiting them all is as quick */

/* A step at which some lanes are waiting. */
struct meeting {
    int64_t position;
    size_t present, expected;
    struct tree_node complete;
};

struct arrivals {
    struct map meetings;  /* by position */
    struct tree complete; /* those with every lane present, by position */
    size_t unfinished;
    struct attendance lanes[]; /* an earlier copy's lane has its own */
};

static void leave(struct sim *sim, struct arrivals *arrivals, struct meeting *meeting) {
    if (--meeting->present < meeting->expected)
        tree_remove(&arrivals->complete, &meeting->complete);
    if (meeting->present)
        return;
    map_put(&sim->pool, &arrivals->meetings, (uint64_t)meeting->position, NULL);
    pool_free(&sim->pool, meeting);
}

static struct meeting *join(struct sim *sim, const struct interaction *interaction,
                            int64_t position) {
    struct arrivals *arrivals = interaction->arrivals;
    struct meeting *meeting = map_get(&arrivals->meetings, (uint64_t)position);
    if (!meeting) {
        meeting = POOL_NEW(&sim->pool, struct meeting);
        meeting->position = position;
        const struct step *step = lane_step_at(interaction->program, position);
        meeting->expected = step->lanes.count - step->renews.count;
        map_put(&sim->pool, &arrivals->meetings, (uint64_t)position, meeting);
    }
    if (++meeting->present == meeting->expected)
        tree_set(&arrivals->complete, &meeting->complete, (struct tree_key){position, 0, 0});
    return meeting;
}

void arrivals_update(struct sim *sim, const struct lane *lane) {
    struct interaction *interaction = lane->interaction;
    const struct program *program = interaction->program;
    if (program->lanes.count < LEAST_LANES)
        return;
    if (!interaction->arrivals)
        interaction->arrivals =
            pool_alloc(&sim->pool, 1,
                       sizeof(struct arrivals) + program->lanes.count * sizeof(struct attendance));
    struct arrivals *arrivals = interaction->arrivals;
    struct attendance *own = lane->copy ? &OWNER_OF(lane, struct copy_lane, lane)->attendance
                                        : &arrivals->lanes[lane_index(lane)];
    arrivals->unfinished -= own->unfinished;
    own->unfinished = lane->fields->next || lane->fields->step;
    arrivals->unfinished += own->unfinished;

    int64_t position = lane->fields->step ? 0 : lane->fields->next;
    if (position && program->respawns &&
        indexes_have(lane_step_at(program, position)->renews, lane_index(lane)))
        position = 0; /* the step does not wait for this lane */
    if (position == (own->at ? own->at->position : 0))
        return;
    if (own->at)
        leave(sim, arrivals, own->at);
    own->at = position ? join(sim, interaction, position) : NULL;
}

void arrivals_release(struct sim *sim, struct interaction *interaction) {
    struct arrivals *arrivals = interaction->arrivals;
    if (!arrivals)
        return;
    for (size_t i = 0; i < interaction->program->lanes.count; i++)
        if (arrivals->lanes[i].at)
            leave(sim, arrivals, arrivals->lanes[i].at);
    map_release(&sim->pool, &arrivals->meetings);
    pool_free(&sim->pool, arrivals);
    interaction->arrivals = NULL;
}

int64_t arrivals_next(const struct arrivals *arrivals, int64_t position) {
    const struct tree_node *node =
        tree_from(&arrivals->complete, (struct tree_key){position + 1, 0, 0});
    return node ? node->key.major : 0;
}

bool arrivals_are_over(const struct arrivals *arrivals) {
    return !arrivals->unfinished;
}
