/* Deciding when a sound is worth a caption, and wording it. */
#include "audio/soundscape.h"

enum {
    QUARTER_TURN = FULL_TURN / 4,
    HERE_MM = 500,
    /* To limit how often captions come: */
    SIDE_MARGIN = 15 * FIXED_ONE,
    SETTLE_US = 1000000,
    QUIET_US = 2000000,
    LOUDER_TIMES = 2, /* a repeat that is this much louder gets a new caption */
};

static const struct {
    const char *name, *words;
} sides[SIDE_COUNT] = {
    [SIDE_AROUND] = {"around", "all around"}, [SIDE_HERE] = {"here", "right here"},
    [SIDE_ABOVE] = {"above", "above"},        [SIDE_BELOW] = {"below", "below"},
    [SIDE_AHEAD] = {"ahead", "ahead"},        [SIDE_LEFT] = {"left", "to the left"},
    [SIDE_BEHIND] = {"behind", "behind"},     [SIDE_RIGHT] = {"right", "to the right"},
};

/* Routine sounds, such as steps, would crowd out all others, so they get captions only if they have
 * their own caption text. The same holds for the listener's own jumps and landings. */
bool captions_cover(const struct content *content, struct one_off played,
                    const struct character_cue *character) {
    const struct sound *sound = played.sound;
    bool is_own_leap = character && character->kind != CHARACTER_EVENT &&
                       text_equal(character->actor, content->listener);
    bool has_own_words = sound->caption != sound->name;
    return sound->caption && (has_own_words || !(played.routine || is_own_leap));
}

struct approach captions_approach(const struct content *content, const struct hearing_way *way) {
    struct approach approach = {.path_mm = SOME_INT(way->length_mm),
                                .direction = muffling_direction(way->points),
                                .doorways = (int64_t)way->door_count};
    struct point ear = way->points.items[way->points.count - 1];
    struct point from = way->points.items[way->points.count - 2];
    int64_t rise = (int64_t)from.y - ear.y;
    from.y = ear.y;
    if (fixed_abs(rise) > point_distance(from, ear))
        approach.climb = rise > 0 ? 1 : -1;
    for (size_t i = 0; i < way->door_count; i++) {
        if (approach.closed && way->doors[i].state.open)
            continue;
        approach.door = content->doors.items[way->doors[i].number - 1].name;
        approach.closed = !way->doors[i].state.open;
    }
    return approach;
}

/* Returns the side that a sound comes from. It stays on side `was` until it is SIDE_MARGIN into the
 * next. */
static int64_t side_of(const struct approach *approach, int64_t facing, int64_t was) {
    if (!approach->path_mm.set)
        return SIDE_AROUND;
    if (approach->path_mm.value < HERE_MM)
        return SIDE_HERE;
    if (approach->climb)
        return approach->climb > 0 ? SIDE_ABOVE : SIDE_BELOW;
    int64_t bearing = approach->direction.value - fixed_wrap_angle(facing) + QUARTER_TURN / 2;
    if (was >= SIDE_AHEAD && fixed_wrap_angle(bearing - (was - SIDE_AHEAD) * QUARTER_TURN +
                                              SIDE_MARGIN) <= QUARTER_TURN + 2 * SIDE_MARGIN)
        return was;
    return SIDE_AHEAD + fixed_wrap_angle(bearing) / QUARTER_TURN;
}

static struct caption_facts facts_of(const struct approach *approach, int64_t facing, int64_t was) {
    return (struct caption_facts){true, approach->closed, side_of(approach, facing, was),
                                  approach->door};
}

static void write_caption(struct captions *captions, struct audio_cue cue, enum caption_news news,
                          const struct audible *audible, struct caption_facts facts) {
    struct bytes *text = &captions->text;
    text->size = 0;
    if (news == NEWS_FADES) {
        bytes_printf(text, "%s fades", audible->sound->caption);
    } else {
        bytes_printf(text, "%s, %s%s", audible->sound->caption, news == NEWS_MOVES ? "now " : "",
                     sides[facts.side].words);
        cue.side = sides[facts.side].name;
        cue.direction = audible->approach.direction;
    }
    if (facts.door) {
        cue.door = facts.door;
        bytes_printf(text, ", through %s%s", facts.closed ? "closed " : "", cue.door);
    }
    cue.kind = AUDIO_CAPTION;
    cue.news = news;
    cue.text = bytes_text(text);
    cue.sound = audible->sound->name;
    cue.source = audible->source;
    cue.level = audible->level;
    if (text->failed)
        pool_fail_no_memory(captions->pool);
    record_put(captions->out, RECORD_AUDIO, &cue);
}

static bool is_same(struct caption_facts a, struct caption_facts b) {
    return a.audible == b.audible && a.closed == b.closed && a.side == b.side &&
           text_equal(a.door, b.door);
}

struct last_played *captions_last_played(struct captions *captions, const struct sound *sound,
                                         int64_t side) {
    struct last_played *each_side = map_get_text(&captions->last_played, sound->name);
    if (!each_side) {
        each_side = pool_alloc(captions->pool, SIDE_COUNT, sizeof *each_side);
        map_put_text(captions->pool, &captions->last_played, sound->name, each_side);
    }
    return &each_side[side];
}

void captions_play(struct captions *captions, const struct audio_cue *moment, int64_t facing,
                   const struct audible *audible, int64_t gain) {
    struct caption_facts facts = facts_of(&audible->approach, facing, SIDE_AROUND);
    struct last_played *last = captions_last_played(captions, audible->sound, facts.side);
    if (moment->at_us < last->quiet_until_us && is_same(facts, last->facts) &&
        gain < LOUDER_TIMES * last->gain)
        return;
    *last = (struct last_played){audible->sound->name, facts, gain, moment->at_us + QUIET_US};
    write_caption(captions, *moment, NEWS_PLAYS, audible, facts);
}

int64_t captions_follow(struct captions *captions, const struct audio_cue *moment, int64_t facing,
                        const struct audible *audible, struct loop_captions *said) {
    struct caption_facts now = {0};
    if (audible->sound->caption && gain_of_loop(audible->level.value, audible->volume))
        now = facts_of(&audible->approach, facing, said->told.side);
    bool has_moved = now.audible && said->told.audible;
    if (!is_same(now, said->pending))
        said->due_us = fixed_max(moment->at_us + (has_moved ? SETTLE_US : 0), said->quiet_until_us);
    said->pending = now;
    if (is_same(now, said->told))
        return NEVER_US;
    /* The start of a loop is captioned at once, or a short burst would be missed. */
    if (said->told.audible && moment->at_us < said->due_us)
        return said->due_us;
    enum caption_news change = now.audible ? NEWS_BEGINS : NEWS_FADES;
    write_caption(captions, *moment, has_moved ? NEWS_MOVES : change, audible, now);
    said->told = now;
    said->quiet_until_us = moment->at_us + QUIET_US;
    return NEVER_US;
}

void captions_end(struct captions *captions, const struct audio_cue *moment,
                  const struct audible *audible, const struct loop_captions *said) {
    if (said->told.audible)
        write_caption(captions, *moment, NEWS_FADES, audible, (struct caption_facts){0});
}
