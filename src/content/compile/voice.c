/* Compiling voices, and the directions that zones and steps give them. */
#include "content/compile/compiler.h"

const char *const breath_half_names[BREATH_HALVES + 1] = {"inhale", "exhale"};

static const char *const aspect_keys[VOICE_CLAMP] = {"action", "emotion", "engaged"};
static const char *const effort_names[EFFORT_COUNT + 1] = {
    "idle", "sneak", "walk", "jog", "run", "sprint", "passive", "active", "jump"};

const struct keys keys_voice = {.owner = "a voice",
                                .words = WORDS("inhale", "exhale", "sets", "emotion", "rest",
                                               "quickest", "inhale_share", "snatch", "hold",
                                               "exertion", "rise", "fall", "rhythm")};
const struct keys keys_voice_set = {
    .owner = "a voice's set",
    .words = WORDS("inhale", "exhale", "action", "emotion", "engaged", "intensity")};
const struct keys keys_exertion = {.owner = "exertion", .words = effort_names};
const struct keys keys_rhythm = {
    .owner = "a rhythm", .words = WORDS("from", "steps", "gain", "up", "down", "smoothing")};
const struct keys keys_direction = {
    .owner = "a zone's voice", .words = WORDS("action", "emotion", "engaged", "intensity", "over")};
static const struct keys keys_bounds = {.owner = "a range", .words = WORDS("min", "max")};

static const struct range range_unit = {3, 0, FIXED_ONE, ""};
static const struct range range_share = {3, 100, 900, ""};
static const struct range range_smoothing = {3, 0, 990, ""};
static const struct range range_breath = {6, SECOND_US / 10, 60 * SECOND_US, " seconds"};
static const struct range range_spell = {6, SECOND_US / 100, 3600 * SECOND_US, " seconds"};
static const struct range range_steering = {3, 0, INT64_C(50) * FIXED_ONE, " a second"};
static const struct range range_steps = {0, 2, 16, ""};

static const struct voice default_voice = {
    .shortest_us = 3 * SECOND_US,
    .longest_us = 5 * SECOND_US,
    .quickest_us = SECOND_US,
    .inhale_share = 400,
    .snatch_us = 150000,
    .hold_us = 10 * SECOND_US,
    .exertion = {0, 100, 200, 500, 800, 1000, 400, 900, 50},
    .rise_us = 10 * SECOND_US,
    .fall_us = 20 * SECOND_US,
    .rhythm =
        {.from = GAIT_JOG, .steps = 2, .gain = 500, .up = 2000, .down = 1000, .smoothing = 500},
};

/* Scores how specifically a set matches, or returns below 0 if it does not. Each condition
 * outweighs all those after it. */
static int64_t closeness(const struct voice_set *set, const char *const words[VOICE_CLAMP],
                         int64_t intensity) {
    static const enum voice_aspect order[] = {VOICE_ENGAGED, VOICE_ACTION, VOICE_EMOTION};
    int64_t rank = 0;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const char *wanted = set->words[order[i]];
        if (wanted && !text_equal(wanted, words[order[i]]))
            return -1;
        rank = 2 * rank + (wanted != NULL);
    }
    return intensity < set->least_intensity ? -1 : rank * (FIXED_ONE + 1) + set->least_intensity;
}

const struct sound *voice_sound(const struct voice *voice, enum breath_half half,
                                const char *const words[VOICE_CLAMP], int64_t intensity) {
    const struct sound *sound = NULL;
    int64_t best = 0;
    for (size_t i = 0; i < voice->sets.count; i++) {
        const struct voice_set *set = &voice->sets.items[i];
        int64_t rank = set->gives[half] ? closeness(set, words, intensity) : -1;
        if (rank >= best) {
            best = rank;
            sound = set->sounds[half];
        }
    }
    return sound;
}

int64_t voice_exertion(const struct voice *voice, enum gait gait, const char *engaged) {
    for (size_t effort = EFFORT_PASSIVE; effort <= EFFORT_ACTIVE; effort++)
        if (text_equal(engaged, effort_names[effort]))
            return fixed_max(voice->exertion[gait], voice->exertion[effort]);
    return voice->exertion[gait];
}

static const char *read_word(struct reader *in, const struct node *map, enum voice_aspect aspect) {
    struct node *node = node_get(map, aspect_keys[aspect]);
    if (!node)
        return NULL;
    if (node_take_null(in, node))
        return DIRECTION_CLEAR;
    if (aspect != VOICE_ENGAGED)
        return node_keep_name(in, node, aspect_keys[aspect]);
    if (node_is_boolean(node) && !node_boolean(in, node, "engaged"))
        return DIRECTION_DISENGAGED;
    if (!node_is_word(node, "passive") && !node_is_word(node, "active") &&
        !node_is_word(node, DIRECTION_CLEAR))
        reader_fail(in, node->at, "engaged must be passive, active, false or none");
    return reader_keep_text(in, node->at, node->text);
}

/* Reads a word for which `none` means the same as leaving the key out. */
static const char *read_condition(struct reader *in, const struct node *map,
                                  enum voice_aspect aspect) {
    const char *word = read_word(in, map, aspect);
    return text_equal(word, DIRECTION_CLEAR) ? NULL : word;
}

/* Reads a number, [min, max] or {min, max}. A bound that is left out keeps its value. */
static void read_bounds(struct reader *in, struct node *node, const char *what,
                        const struct range *range, int64_t *min, int64_t *max) {
    if (node->form == NODE_MAP) {
        node_check_keys(in, node, &keys_bounds);
        *min = node_number_or(in, node, "min", range, *min);
        *max = node_number_or(in, node, "max", range, *max);
    } else if (node->form == NODE_LIST) {
        if (node->count != 2)
            reader_fail(in, node->at, "%s must be one number, or two as [min, max]", what);
        *min = node_number(in, &node->items[0], what, range);
        *max = node_number(in, &node->items[1], what, range);
    } else {
        *min = *max = node_number(in, node, what, range);
    }
    if (*min > *max)
        reader_fail(in, node->at, "the min of %s is above its max", what);
}

const struct direction *direction_compile(struct reader *in, struct node *map) {
    struct direction *direction = reader_keep(in, map->at, 1, sizeof *direction);
    struct node *clamp = node_get(map, "intensity");
    bool directs = clamp;
    for (enum voice_aspect aspect = 0; aspect < VOICE_CLAMP; aspect++) {
        direction->words[aspect] = read_word(in, map, aspect);
        directs |= direction_has(direction, aspect);
    }
    if (!directs)
        reader_fail(
            in, map->at,
            "to direct a voice, give \"action\", \"emotion\", \"intensity\" or \"engaged\"");
    direction->unclamps = node_take_null(in, clamp) || node_is_word(clamp, DIRECTION_CLEAR);
    if (clamp && !direction->unclamps) {
        direction->min = SOME_INT(0);
        direction->max = SOME_INT(FIXED_ONE);
        read_bounds(in, clamp, "intensity", &range_unit, &direction->min.value,
                    &direction->max.value);
    }
    direction->over_us = node_number_or(in, map, "over", &range_time, 0);
    return direction;
}

void voice_compile_step(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, 0);
    const char *entity = step->subject.entity;
    const struct kind *kind = entity ? names_known_kind(scope->compiler, entity) : NULL;
    if (kind && !(kind->character && kind->character->voice) &&
        scope->compiler->origin != FROM_RECORDING)
        reader_fail(scope->in, step_value(scope, map, step)->at,
                    "%s has no voice to direct; give it a character with \"voice: {}\"", entity);
    step->direction = direction_compile(scope->in, map);
}

static void read_sounds(struct compiler *compiler, const struct node *map, struct voice_set *set) {
    for (size_t half = 0; half < BREATH_HALVES; half++) {
        const struct node *name = node_get(map, breath_half_names[half]);
        set->gives[half] = !node_is_nothing(name);
        if (set->gives[half] && !node_is_word(name, "none"))
            set->sounds[half] = names_sound(compiler, name);
    }
}

static void read_set(struct compiler *compiler, struct node *map, struct voice_set *set) {
    struct reader *in = &compiler->in;
    node_check_keys(in, map, &keys_voice_set);
    read_sounds(compiler, map, set);
    if (!set->gives[BREATH_INHALE] && !set->gives[BREATH_EXHALE])
        reader_fail(in, map->at, "a voice's set needs \"inhale\" or \"exhale\"");
    for (enum voice_aspect aspect = 0; aspect < VOICE_CLAMP; aspect++)
        set->words[aspect] = read_condition(in, map, aspect);
    set->least_intensity = node_number_or(in, map, "intensity", &range_unit, 0);
}

static void read_sets(struct compiler *compiler, struct node *map, struct voice *voice) {
    struct nodes written = node_list(&compiler->in, node_get(map, "sets"), "sets");
    struct voice_set *sets = reader_keep(&compiler->in, map->at, written.count + 1, sizeof *sets);
    read_sounds(compiler, map, &sets[0]);
    for (size_t i = 0; i < written.count; i++)
        read_set(compiler, &written.items[i], &sets[i + 1]);
    voice->sets.items = sets;
    voice->sets.count = written.count + 1;
}

static void read_rhythm(struct reader *in, struct node *map, struct rhythm *rhythm) {
    node_check_keys(in, map, &keys_rhythm);
    const struct node *from = node_get(map, "from");
    if (from)
        rhythm->from = node_is_word(from, "none")
                           ? GAIT_COUNT
                           : (enum gait)node_choice(in, from, "gait", gait_names, GAIT_COUNT);
    rhythm->steps = node_number_or(in, map, "steps", &range_steps, rhythm->steps);
    if (rhythm->steps % 2)
        reader_fail(in, node_get(map, "steps")->at,
                    "steps must be even, so that each breath begins on the right foot");
    rhythm->gain = node_number_or(in, map, "gain", &range_steering, rhythm->gain);
    rhythm->up = node_number_or(in, map, "up", &range_steering, rhythm->up);
    rhythm->down = node_number_or(in, map, "down", &range_steering, rhythm->down);
    rhythm->smoothing = node_number_or(in, map, "smoothing", &range_smoothing, rhythm->smoothing);
}

const struct voice *voice_compile(struct compiler *compiler, struct node *map) {
    struct reader *in = &compiler->in;
    if (!map)
        return NULL;
    node_check_keys(in, map, &keys_voice);
    struct voice *voice = reader_keep(in, map->at, 1, sizeof *voice);
    *voice = default_voice;
    read_sets(compiler, map, voice);
    voice->emotion = read_condition(in, map, VOICE_EMOTION);
    struct node *rest = node_get(map, "rest");
    if (rest)
        read_bounds(in, rest, "rest", &range_breath, &voice->shortest_us, &voice->longest_us);
    int64_t mean_us = (voice->shortest_us + voice->longest_us) / 2;
    voice->quickest_us =
        node_number_or(in, map, "quickest", &range_breath, fixed_min(voice->quickest_us, mean_us));
    if (voice->quickest_us > mean_us)
        reader_fail(in, node_get(map, "quickest")->at,
                    "quickest is longer than the mean breath at rest");
    voice->inhale_share =
        node_number_or(in, map, "inhale_share", &range_share, voice->inhale_share);
    voice->snatch_us = node_number_or(in, map, "snatch", &range_spell, voice->snatch_us);
    voice->hold_us = node_number_or(in, map, "hold", &range_spell, voice->hold_us);
    voice->rise_us = node_number_or(in, map, "rise", &range_spell, voice->rise_us);
    voice->fall_us = node_number_or(in, map, "fall", &range_spell, voice->fall_us);
    struct node *exertion = node_get(map, "exertion");
    node_check_keys(in, exertion, &keys_exertion);
    for (size_t i = 0; i < EFFORT_COUNT; i++)
        voice->exertion[i] =
            node_number_or(in, exertion, effort_names[i], &range_unit, voice->exertion[i]);
    read_rhythm(in, node_get(map, "rhythm"), &voice->rhythm);
    return voice;
}
