/* Compiling `sounds` and `bed`. */
#include "content/compile/compiler.h"

#include <string.h>

enum { DEFAULT_MIN_MM = 2000, DEFAULT_MAX_MM = 15000, CAPTION_LIMIT_BYTES = 1000 };

const struct keys keys_sound = {
    .owner = "a sound",
    .words = WORDS("noise", "min", "max", "falloff", "volume", "file", "caption")};

static const struct range range_noise = {3, 0, LIMIT_NOISE_MM, " metres"};
static const struct range range_volume = {3, 0, VOLUME_LIMIT, " percent"};

struct tuning sounds_read_tuning(struct reader *in, const struct node *map) {
    struct tuning tuning = {0};
    tuning.min_mm = node_maybe_number(in, map, "min", &range_noise);
    tuning.max_mm = node_maybe_number(in, map, "max", &range_noise);
    const struct node *falloff = node_get(map, "falloff");
    if (falloff)
        tuning.falloff = FALLOFF_LINEAR + (int64_t)node_choice(in, falloff, "falloff",
                                                               type_falloff.names + FALLOFF_LINEAR,
                                                               FALLOFF_COUNT - FALLOFF_LINEAR);
    tuning.volume = node_maybe_number(in, map, "volume", &range_volume);
    if (tuning.max_mm.set && tuning.min_mm.value > tuning.max_mm.value)
        reader_fail(in, node_get(map, "min")->at,
                    "min, %s, is above max, %s; a sound fades from min out to max",
                    reader_show(in, node_get(map, "min")->text),
                    reader_show(in, node_get(map, "max")->text));
    return tuning;
}

/* If only one radius is given, the other's default moves so that min <= max. */
static struct spread spread_of(const struct tuning *given) {
    struct spread spread = {given->min_mm.value, given->max_mm.value,
                            given->falloff ? given->falloff : FALLOFF_LOG};
    if (!given->max_mm.set)
        spread.max_mm = spread.min_mm < DEFAULT_MAX_MM
                            ? DEFAULT_MAX_MM
                            : spread.min_mm + DEFAULT_MAX_MM - DEFAULT_MIN_MM;
    if (!given->min_mm.set && spread.max_mm > DEFAULT_MIN_MM)
        spread.min_mm = DEFAULT_MIN_MM;
    return spread;
}

static void read_caption(struct reader *in, const struct node *node, struct sound *sound) {
    if (node_is_nothing(node))
        return;
    const char *words = node_text(in, node, "caption");
    if (strlen(words) > CAPTION_LIMIT_BYTES)
        reader_fail(in, node->at, "a caption has at most %d bytes", CAPTION_LIMIT_BYTES);
    bool none = !*words || node_is_word(node, "none");
    sound->caption = none ? NULL : reader_keep_text(in, node->at, words);
}

static void read_sound(struct reader *in, struct node *map, struct sound *sound) {
    node_check_keys(in, map, &keys_sound);
    sound->noise_mm = node_number_or(in, map, "noise", &range_noise, 0);
    struct tuning given = sounds_read_tuning(in, map);
    sound->spread = spread_of(&given);
    sound->has_radii = given.min_mm.set || given.max_mm.set;
    sound->volume = given.volume.set ? given.volume.value : FULL_LEVEL;
    sound->caption = sound->name;
    read_caption(in, node_get(map, "caption"), sound);
    const struct node *file = node_get(map, "file");
    if (node_is_nothing(file))
        return;
    sound->file = reader_keep_text(in, file->at, sources_name(in, file, "file"));
    sound->file_written = file->at;
}

void sounds_compile(struct compiler *compiler, struct content *content, struct node *root) {
    struct reader *in = &compiler->in;
    struct node *section = node_get(root, "sounds");
    size_t count = node_pairs(in, section, "sounds");
    struct sound *sounds = reader_keep(in, root->at, count, sizeof *sounds);
    for (size_t i = 0; i < count; i++) {
        sounds[i].name = names_enter(in, node_key(section, i), &content->sounds,
                                     &content->names->sounds, &sounds[i]);
        read_sound(in, node_value(section, i), &sounds[i]);
    }
    content->all_sounds.items = sounds;
    content->all_sounds.count = count;
    content->bed = sounds_ambient(compiler, node_get(root, "bed"));
}

const struct sound *sounds_ambient(struct compiler *compiler, const struct node *node) {
    if (node_is_nothing(node))
        return NULL;
    struct sound *sound =
        map_get_text(&compiler->content->sounds, names_sound(compiler, node)->name);
    sound->ambient = true;
    return sound;
}
