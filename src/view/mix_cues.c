/* How loud each cue is, and how dull. docs/mix.md gives these numbers. */
#include "view/mix_cues.h"

#include "acoustics/falloff.h"
#include "base/hash.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define FULL_WITHIN_MM 2000.F
#define MUFFLED_GAIN 0.25F
#define HUM_SEND 0.25F
#define INAUDIBLE 1e-4F

/* Millimetres a second, of feet or of a fall; and thousandths of a degree a second. */
enum { FULL_SPEED = 4000, FULL_ELBOW_SPEED = 400000 };

/* How a one-off sound is played. */
struct manner {
    enum timbre timbre;
    float strength;
    int64_t lasts_us; /* 0 for as long as its wave */
};

/* A bed has a strip for each ear. */
struct loop {
    const char *source;
    const struct sound *sound;
    struct strip *strips[2];
};

static struct pool *pool_of(const struct player *player) {
    return player->bank->waves.pool;
}

static void read_names(struct player *player, const char *names, struct map *set) {
    const struct content *content = player->bank->content;
    char *rest = NULL;
    for (char *name = names ? strtok_r(pool_copy_text(pool_of(player), names), ",", &rest) : NULL;
         name; name = strtok_r(NULL, ",", &rest)) {
        name += strspn(name, " ");
        map_put_text(pool_of(player), set, name, name);
        if (map_get_text(&content->sounds, name) || map_get_text(&content->members, name))
            continue;
        struct nearest nearest = {.word = name};
        for (size_t i = 0; i < content->all_sounds.count; i++)
            nearest_offer(&nearest, content->all_sounds.items[i].name);
        for (size_t i = 0; i < content->cast.count; i++)
            nearest_offer(&nearest, content->cast.items[i].name);
        pool_fail(pool_of(player), STATUS_BAD_INPUT,
                  "the scenario has no sound or entity \"%s\"; did you mean \"%s\"?", name,
                  nearest.best);
    }
}

void player_start(struct player *player) {
    read_names(player, player->bank->def->solo, &player->solo);
    read_names(player, player->bank->def->mute, &player->mute);
}

static bool is_named(const struct map *set, const struct audio_cue *cue) {
    return (cue->sound && map_get_text(set, cue->sound)) ||
           (cue->source && map_get_text(set, cue->source));
}

static bool is_wanted(const struct player *player, const struct audio_cue *cue) {
    return (!player->solo.count || is_named(&player->solo, cue)) && !is_named(&player->mute, cue);
}

static const struct sound *sound_of(const struct player *player, const struct audio_cue *cue) {
    return cue->sound ? map_get_text(&player->bank->content->sounds, cue->sound) : NULL;
}

static float share_of(int64_t value, int64_t whole) {
    return (float)value / (float)whole;
}

static float distance_gain(const struct sound *sound, int64_t path_mm) {
    if (sound->has_radii)
        return share_of(falloff_level(&sound->spread, path_mm), FULL_LEVEL);
    return FULL_WITHIN_MM / fmaxf((float)path_mm, FULL_WITHIN_MM);
}

static void play_once(struct player *player, const struct audio_cue *cue, struct manner manner) {
    const struct sound *sound = sound_of(player, cue);
    if (!sound || !cue->path_mm.set || !is_wanted(player, cue))
        return;
    float muffling = share_of(cue->muffling.value, FIXED_ONE);
    float near = distance_gain(sound, cue->path_mm.value);
    float passed =
        fminf(powf(MUFFLED_GAIN, muffling), share_of(cue->transmission.value, FIXED_ONE));
    float gain = manner.strength * near * passed * share_of(sound->volume, FULL_LEVEL);
    if (gain < INAUDIBLE)
        return;
    unsigned take = synth_take(manner.timbre, cue->at_us, manner.lasts_us);
    int rate = player->bank->waves.rate;
    player->played++;
    desk_add(player->desk,
             (struct strip){
                 .wave = bank_wave(player->bank, sound->name, manner.timbre, SIDE_BOTH, take),
                 .start = mix_frame_at(cue->at_us, rate),
                 .stop = manner.lasts_us ? mix_frame_at(cue->at_us + manner.lasts_us, rate) : 0,
                 .direction = cue->direction,
                 .gain = gain,
                 /* The room's answer falls off half as fast, so what is far sounds far. */
                 .send = 1 / sqrtf(near),
                 .muffling = muffling});
}

static void end_loop(struct player *player, struct loop *loop, int64_t over_us) {
    for (size_t i = 0; i < COUNT_OF(loop->strips) && loop->strips[i]; i++) {
        desk_fade(player->desk, loop->strips[i], 0, over_us);
        loop->strips[i]->leaving = true;
    }
    map_put_text(pool_of(player), &player->loops, loop->source, NULL);
    pool_free(pool_of(player), loop->source);
    pool_free(pool_of(player), loop);
}

/* A loop runs by the mix's clock whether or not it is heard. Each source has its own place in it,
 * so that two of a kind do not ring together. */
static struct loop *begin_loop(struct player *player, const struct audio_cue *cue,
                               const struct sound *sound) {
    struct loop *loop = POOL_NEW(pool_of(player), struct loop);
    *loop =
        (struct loop){pool_copy_text(pool_of(player), cue->source ? cue->source : ""), sound, {0}};
    map_put_text(pool_of(player), &player->loops, loop->source, loop);
    struct bank *bank = player->bank;
    if (cue->source) {
        const struct wave *wave = bank_wave(bank, sound->name, TIMBRE_HUM, SIDE_BOTH, 0);
        int64_t lead = (int64_t)(hash_text(0, cue->source) % (uint64_t)bank->waves.rate);
        loop->strips[0] = desk_add(
            player->desk, (struct strip){.wave = wave,
                                         .start = -lead,
                                         .loop = true,
                                         .direction = cue->direction,
                                         .send = HUM_SEND,
                                         .muffling = share_of(cue->muffling.value, FIXED_ONE)});
        return loop;
    }
    for (unsigned i = 0; i < COUNT_OF(loop->strips); i++) {
        const struct wave *wave =
            bank_wave(bank, sound->name, TIMBRE_BED, i ? SIDE_RIGHT : SIDE_LEFT, i);
        struct stereo pan =
            i ? (struct stereo){0, (float)M_SQRT1_2} : (struct stereo){(float)M_SQRT1_2, 0};
        loop->strips[i] =
            desk_add(player->desk, (struct strip){.wave = wave, .loop = true, .pan = pan});
    }
    return loop;
}

static void play_loop(struct player *player, const struct audio_cue *cue) {
    const struct sound *sound = sound_of(player, cue);
    float gain = share_of(cue->level.value, FULL_LEVEL) * share_of(cue->volume.value, FULL_LEVEL);
    struct loop *loop = map_get_text(&player->loops, cue->source ? cue->source : "");
    if (loop && (gain == 0 || loop->sound != sound)) {
        end_loop(player, loop, cue->fade_us);
        loop = NULL;
    }
    if (gain == 0 || !sound || !is_wanted(player, cue))
        return;
    if (!loop)
        loop = begin_loop(player, cue, sound);
    for (size_t i = 0; i < COUNT_OF(loop->strips) && loop->strips[i]; i++) {
        desk_fade(player->desk, loop->strips[i], gain, cue->fade_us);
        loop->strips[i]->wanted_muffling = share_of(cue->muffling.value, FIXED_ONE);
        if (cue->direction.set)
            loop->strips[i]->direction = cue->direction;
    }
}

/* From `least` at nothing to 1 at `full`. */
static float scaled(struct maybe_int value, int64_t full, float least) {
    return least + (1 - least) * fminf(share_of(fixed_abs(value.value), full), 1);
}

static struct manner manner_of(const struct character_cue *cue) {
    switch (cue->kind) {
    case CHARACTER_FOOTSTEP:
        return (struct manner){TIMBRE_STEP, scaled(cue->speed, FULL_SPEED, 0.25F), 0};
    case CHARACTER_JUMP:
        return (struct manner){TIMBRE_STEP, 1, 0};
    case CHARACTER_LANDING:
        return (struct manner){TIMBRE_LANDING, scaled(cue->impact, FULL_SPEED, 0.25F), 0};
    case CHARACTER_WET:
        return (struct manner){TIMBRE_SPLASH, scaled(cue->wetness, FIXED_ONE, 0), 0};
    case CHARACTER_CLOTH:
        return (struct manner){TIMBRE_CLOTH, scaled(cue->elbow_speed, FULL_ELBOW_SPEED, 0.25F), 0};
    case CHARACTER_BREATH:
        return (struct manner){text_equal(cue->phase, "inhale") ? TIMBRE_INHALE : TIMBRE_EXHALE,
                               scaled(cue->intensity, FIXED_ONE, 0.4F), cue->duration_us};
    default:
        return (struct manner){TIMBRE_CHIME, 1, 0};
    }
}

static void obey(struct player *player, const struct audio_cue *cue, struct manner manner) {
    if (cue->kind == AUDIO_SPACE)
        player->desk->space = (struct audio_cue){
            .tail = cue->tail, .delay_us = cue->delay_us, .direction = cue->direction};
    else if (cue->kind == AUDIO_AMBIENCE)
        play_loop(player, cue);
    else if (cue->kind == AUDIO_MUFFLING)
        play_once(player, cue, manner);
}

/* The muffling of a character's sound comes straight after its cue. */
void player_obey(struct player *player, struct span records) {
    const struct manner plain = {TIMBRE_CHIME, 1, 0};
    struct manner manner = plain;
    player->scratch.pool = pool_of(player);
    for (struct record record; !record_take(&records, &record);) {
        union record_value value;
        struct error error;
        arena_reset(&player->scratch);
        if (record_get(&record, &player->scratch, &value, &error))
            pool_fail_with(pool_of(player), &error);
        if (record.kind == RECORD_AUDIO)
            obey(player, &value.audio_cue, manner);
        bool announced = record.kind == RECORD_CHARACTER && value.character_cue.sound;
        manner = announced ? manner_of(&value.character_cue) : plain;
    }
}
