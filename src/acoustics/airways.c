/* Hearing on a mesh: distance, then a ray, then one flood, whose ways are pulled taut.
 *
 * The flood only suggests ways. What is heard is decided by the length of the taut way and by the
 * doors whose boxes it goes through. */
#include "acoustics/airways.h"

#include "acoustics/doors.h"
#include "acoustics/flood.h"
#include "acoustics/pull.h"

enum {
    /* A trail's last few bends are pulled again as it grows. */
    LOOSE_BENDS = 3,
    /* A trail keeps to its source's height, as most ways do, if a link is this near to that. */
    LEVELLED_MM = 2000,
    /* What finishing a way is taken to save at most: on a line from a trail's last firm bend, */
    FIRM_SLACK_MM = 1000,
    /* and on the rough way from there. */
    ROUGH_SLACK_PERCENT = 15,
    ROUGH_SLACK_MM = 2500,
    SHAFT_DIRECTIONS = 8,
    SHAFT_STEP_MM = 1000,
    SHAFT_REACH_MM = 4000,
};

/* A way back to the source that is nearly taut, and so is little work for each ear to finish. */
struct trail {
    struct bend bend;
    const struct trail *previous;
    int64_t length_mm;
};

struct door_met {
    uint32_t door;
    uint64_t distance_squared;
};

struct airways {
    struct pool *pool;
    struct atlas atlas;
    struct flood flood;
    struct pull pull;
    VEC(struct flood_ear) ears;
    VEC(struct wave *) chain;
    VEC(struct door_met) met;
    /* The present question, and the way in hand: */
    const struct question *question;
    struct foothold source;
    const struct wave *wave;
    uint32_t ear_door;
    struct point from, to;
    struct trace passed; /* its doors alone */
};

/* A way keeps out of each closed door that the flood did not take it through. */
static bool avoids(const void *context, uint32_t door) {
    const struct airways *airways = context;
    if (!airways->wave || airways->question->ignores_doors || door == airways->ear_door ||
        world_door(airways->atlas.world, door)->open)
        return false;
    const struct wave *wave = airways->wave;
    while (wave && wave->door != door)
        wave = wave->from;
    return !wave;
}

struct airways *airways_create(struct pool *pool, const struct world *world,
                               struct sector_source source) {
    struct airways *airways = POOL_NEW(pool, struct airways);
    airways->pool = airways->atlas.pool = airways->flood.arena.pool = pool;
    airways->atlas.world = world;
    airways->atlas.source = source;
    airways->flood.atlas = &airways->atlas;
    airways->pull = (struct pull){
        .pool = pool, .scenery = &airways->atlas.scenery, .avoids = avoids, .context = airways};
    return airways;
}

void airways_release(struct airways *airways) {
    if (airways)
        bytes_release(&airways->atlas.packed);
}

/* Keeps the doors in order along the line. */
static bool meet_door(void *context, const struct facet *facet) {
    struct airways *airways = context;
    if (!facet->door)
        return false;
    struct point at = facet_crossing(facet, airways->from, airways->to);
    struct door_met new = {facet->door, point_distance_squared(airways->from, at)};
    VEC_PUSH(airways->pool, &airways->met, new);
    struct door_met *met = airways->met.items;
    for (size_t i = airways->met.count - 1; i && met[i - 1].distance_squared > new.distance_squared;
         i--) {
        met[i] = met[i - 1];
        met[i - 1] = new;
    }
    return false;
}

static bool has_passed(const struct trace *passed, uint32_t door) {
    for (size_t i = 0; i < passed->doors.count; i++)
        if (passed->doors.items[i].number == door)
            return true;
    return false;
}

/* Fills in `passed` for the way in hand, and returns its gain. */
static int64_t pass_doors(struct airways *airways) {
    const struct world *world = airways->atlas.world;
    const bend_list *way = &airways->pull.way;
    int64_t gain = FULL_GAIN;
    airways->passed.doors.count = 0;
    for (size_t i = 1; i < way->count && world_door_count(world); i++) {
        airways->from = way->items[i - 1].at;
        airways->to = way->items[i].at;
        airways->met.count = 0;
        facet_tree_along(airways->atlas.scenery.tree, airways->from, airways->to, meet_door,
                         airways);
        for (size_t j = 0; j < airways->met.count; j++) {
            uint32_t door = airways->met.items[j].door;
            if (has_passed(&airways->passed, door))
                continue;
            VEC_PUSH(airways->pool, &airways->passed.doors,
                     (struct hearing_door){door, *world_door(world, door)});
            gain = doors_through(world, door, gain);
        }
    }
    return airways->question->ignores_doors ? FULL_GAIN : gain;
}

/* Makes the way in hand the check's answer, if it is heard and is the best yet. */
static void judge(struct airways *airways, struct hearing_check *check) {
    const bend_list *way = &airways->pull.way;
    int64_t length_mm = 0;
    for (size_t i = 1; i < way->count; i++)
        length_mm += point_distance(way->items[i - 1].at, way->items[i].at);
    length_mm = way->count > 2 ? fixed_max(length_mm, check->direct_mm) : check->direct_mm;
    if (length_mm > check->range_mm ||
        (!doors_leave_open(airways->question, check) && length_mm >= check->path_mm) ||
        !question_offer(airways->question, check, length_mm, pass_doors(airways)))
        return;
    struct trace *trace = airways->question->trace;
    if (!trace)
        return;
    trace->points.count = trace->doors.count = 0;
    for (size_t i = 0; i < way->count; i++)
        VEC_PUSH(airways->pool, &trace->points, way->items[i].at);
    for (size_t i = 0; i < airways->passed.doors.count; i++)
        VEC_PUSH(airways->pool, &trace->doors, airways->passed.doors.items[i]);
}

static const struct trail *add_bend(struct airways *airways, const struct trail *previous,
                                    struct bend bend) {
    struct trail *trail = arena_alloc(&airways->flood.arena, 1, sizeof *trail);
    *trail = (struct trail){bend, previous, 0};
    if (previous)
        trail->length_mm = previous->length_mm + point_distance(previous->bend.at, bend.at);
    return trail;
}

/* Makes the way in hand of a trail's last points, and returns the first of those. */
static const struct trail *take_up(struct airways *airways, const struct trail *trail,
                                   size_t most) {
    bend_list *way = &airways->pull.way;
    way->count = 0;
    VEC_PUSH(airways->pool, way, trail->bend);
    while (trail->previous && way->count < most) {
        trail = trail->previous;
        VEC_PUSH(airways->pool, way, trail->bend);
    }
    for (size_t i = 0; i < way->count / 2; i++) {
        struct bend bend = way->items[i];
        way->items[i] = way->items[way->count - 1 - i];
        way->items[way->count - 1 - i] = bend;
    }
    return trail;
}

/* The point is in sight of the tip. */
static const struct trail *lengthen(struct airways *airways, const struct trail *tip,
                                    struct point to) {
    const struct trail *trail = take_up(airways, tip, LOOSE_BENDS);
    VEC_PUSH(airways->pool, &airways->pull.way, (struct bend){.at = to});
    pull_to_edges(&airways->pull);
    for (size_t i = 1; i < airways->pull.way.count; i++)
        trail = add_bend(airways, trail, airways->pull.way.items[i]);
    return trail;
}

static bool can_cut(const struct airways *airways, const struct trail *tip, struct point to) {
    return tip->previous && pull_is_clear(&airways->pull, tip->previous->bend.at, to);
}

/* Lengthens a trail, and leaves its tip out if it can. */
static const struct trail *cut_to(struct airways *airways, const struct trail *tip,
                                  struct point to) {
    return lengthen(airways, can_cut(airways, tip, to) ? tip->previous : tip, to);
}

/* Goes on to the last of the points, by as few of the others as will do. Each sees the next. Before
 * those it tries the middle of the region at the end's height, since a level way is soon taut. */
static const struct trail *extend(struct airways *airways, const struct trail *tip,
                                  struct point middle, const struct point *points, size_t count) {
    struct point end = points[count - 1];
    if (can_cut(airways, tip, end))
        return lengthen(airways, tip->previous, end);
    if (pull_is_clear(&airways->pull, tip->bend.at, end))
        return lengthen(airways, tip, end);
    middle.y = end.y;
    if (pull_is_clear(&airways->pull, tip->bend.at, middle) &&
        pull_is_clear(&airways->pull, middle, end))
        return lengthen(airways, cut_to(airways, tip, middle), end);
    for (size_t i = 0; i < count; i++) {
        struct point at = points[i];
        if (point_equal(tip->bend.at, at) ||
            (i + 1 < count && pull_is_clear(&airways->pull, tip->bend.at, points[i + 1])))
            continue;
        tip = cut_to(airways, tip, at);
    }
    return tip;
}

/* The centre of the voxel before (-1) or beyond (1) a passage. */
static struct point beside_passage(const struct passage *via, int32_t way) {
    return voxel_moved(via->at, via->side / 2, way * (via->side % 2 ? VOXEL_MM : -VOXEL_MM) / 2);
}

/* Goes across the region that a wave has reached, to a centre in it, and on by two more points. */
static const struct trail *cross_region(struct airways *airways, const struct wave *wave,
                                        struct point centre, struct point near, struct point end) {
    const struct foothold *source = &airways->source;
    const struct point points[] = {source->edge,
                                   wave->via ? beside_passage(wave->via, 1) : source->centre,
                                   wave->node->seed,
                                   centre,
                                   near,
                                   end};
    size_t skipped = wave->via != NULL;
    return extend(airways, wave->trail, wave->node->seed, points + skipped,
                  COUNT_OF(points) - skipped);
}

static struct point levelled(const struct airways *airways, struct point at) {
    struct point level = {at.x, airways->source.at.y, at.z};
    return fixed_abs((int64_t)level.y - at.y) <= LEVELLED_MM &&
                   pull_is_clear(&airways->pull, at, level)
               ? level
               : at;
}

/* A wave's trail depends on the waves before it alone, so ears can share it. */
static void lay_trail(struct airways *airways, struct wave *wave) {
    airways->ear_door = 0;
    airways->wave = wave;
    if (!wave->from) {
        wave->trail = add_bend(airways, NULL, (struct bend){.at = wave->at});
        return;
    }
    struct point beyond = beside_passage(wave->via, 1);
    wave->trail = cross_region(airways, wave->from, beside_passage(wave->via, -1), beyond,
                               levelled(airways, beyond));
}

/* About the least that a way can come to, if it goes on from a trail by so much of a rough way. */
static int64_t least_length_mm(const struct trail *trail, int64_t rough_mm, struct point ear) {
    const struct trail *firm = trail->previous;
    if (!firm)
        return 0;
    int64_t loose_mm = trail->length_mm - firm->length_mm + rough_mm;
    return firm->length_mm +
           fixed_max(point_distance(firm->bend.at, ear) - FIRM_SLACK_MM,
                     loose_mm * (100 - ROUGH_SLACK_PERCENT) / 100 - ROUGH_SLACK_MM);
}

static int64_t useful_mm(const struct airways *airways, const struct flood_ear *ear) {
    return doors_leave_open(airways->question, ear->check) ? ear->range_mm : ear->check->path_mm;
}

/* Lays the trails up to the last wave's, unless one shows that the ear has no use for it. Those
 * that other ears have laid are judged just the same. */
static bool lay_trails(struct airways *airways, struct wave *last, const struct flood_ear *ear) {
    struct point at = ear->foothold.at;
    int64_t rough_mm = last->length_mm + point_distance(last->at, at);
    int64_t most_mm = useful_mm(airways, ear);
    airways->chain.count = 0;
    for (struct wave *wave = last; wave; wave = wave->from)
        VEC_PUSH(airways->pool, &airways->chain, wave);
    while (airways->chain.count) {
        struct wave *wave = airways->chain.items[--airways->chain.count];
        if (!wave->trail)
            lay_trail(airways, wave);
        if (least_length_mm(wave->trail, rough_mm - wave->length_mm, at) > most_mm)
            return false;
    }
    return true;
}

static void follow(struct airways *airways, struct wave *wave, const struct flood_ear *ear) {
    if (!lay_trails(airways, wave, ear))
        return;
    const struct foothold *end = &ear->foothold;
    airways->wave = wave;
    airways->ear_door = end->door;
    take_up(airways, cross_region(airways, wave, end->centre, end->edge, end->at), SIZE_MAX);
    pull_taut(&airways->pull);
    judge(airways, ear->check);
}

/* Tries going level to a place, straight up or down there, and level to the ear. False if that is
 * blocked, and so one further out is worth trying. */
static bool try_shaft(struct airways *airways, const struct flood_ear *ear, struct point foot) {
    const struct point points[] = {
        airways->source.at, foot, {foot.x, ear->foothold.at.y, foot.z}, ear->foothold.at};
    int64_t run_mm =
        point_distance(points[0], points[1]) + point_distance(points[2], points[3]) - SHAFT_STEP_MM;
    struct point unfolded = point_make(run_mm, (int64_t)points[2].y - foot.y, 0);
    if (point_distance((struct point){0}, unfolded) > useful_mm(airways, ear))
        return true;
    if (!pull_is_clear(&airways->pull, points[1], points[2]) ||
        !pull_is_clear(&airways->pull, points[0], points[1]) ||
        !pull_is_clear(&airways->pull, points[2], points[3]))
        return false;
    airways->pull.way.count = 0;
    for (size_t i = 0; i < COUNT_OF(points); i++)
        VEC_PUSH(airways->pool, &airways->pull.way, (struct bend){.at = points[i]});
    pull_taut(&airways->pull);
    judge(airways, ear->check);
    return true;
}

/* The flood takes each link by its middle, and those of open air are wide, so between storeys it
 * may miss an edge that is close at hand. This looks for one in each direction. */
static void try_shafts(struct airways *airways, const struct flood_ear *ear) {
    struct point middle = point_between(airways->source.at, ear->foothold.at, 1, 2);
    middle.y = airways->source.at.y;
    if (fixed_abs((int64_t)ear->foothold.at.y - middle.y) <= LEVELLED_MM)
        return;
    airways->wave = NULL;
    for (int64_t facing = 0; facing < FULL_TURN; facing += FULL_TURN / SHAFT_DIRECTIONS)
        for (int32_t out_mm = SHAFT_STEP_MM; out_mm <= SHAFT_REACH_MM; out_mm += SHAFT_STEP_MM)
            if (try_shaft(airways, ear, point_offset(middle, facing, (struct point){0, 0, out_mm})))
                break;
}

/* Settles a check by the straight line, or leaves it for the flood. */
static void try_line(struct airways *airways, struct point source, struct hearing_check *check) {
    struct flood_ear ear = {.range_mm = check->range_mm, .check = check};
    struct point at;
    if (check->direct_mm > check->range_mm ||
        !scenery_find_air(&airways->atlas.scenery, check->ear, &at))
        return;
    airways->wave = NULL;
    if (pull_is_clear(&airways->pull, source, at)) {
        airways->pull.way.count = 0;
        VEC_PUSH(airways->pool, &airways->pull.way, (struct bend){.at = source});
        VEC_PUSH(airways->pool, &airways->pull.way, (struct bend){.at = at});
        judge(airways, check);
    }
    if (doors_leave_open(airways->question, check) &&
        flood_find_foothold(&airways->atlas, at, &ear.foothold))
        VEC_PUSH(airways->pool, &airways->ears, ear);
}

void airways_answer(struct airways *airways, const struct question *question) {
    atlas_refresh(&airways->atlas);
    airways->question = question;
    airways->flood.ignores_doors = question->ignores_doors;
    airways->flood.keeps_range = question->spread != NULL;
    airways->ears.count = 0;
    struct point source;
    if (!scenery_find_air(&airways->atlas.scenery, question->source, &source))
        return;
    for (size_t i = 0; i < question->count; i++)
        try_line(airways, source, &question->checks[i]);
    if (airways->ears.count && flood_find_foothold(&airways->atlas, source, &airways->source)) {
        flood_spread(&airways->flood, &airways->source, airways->ears.items, airways->ears.count);
        for (size_t i = 0; i < airways->ears.count; i++) {
            const struct flood_ear *ear = &airways->ears.items[i];
            for (struct wave *wave = NULL; (wave = flood_next_wave(&airways->flood, ear, wave));)
                follow(airways, wave, ear);
            try_shafts(airways, ear);
        }
    }
    atlas_trim(&airways->atlas);
}
