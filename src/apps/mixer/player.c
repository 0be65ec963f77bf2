/* Decides what each cue plays, and for how long. Gains come from audio/gain.h. */
#include "apps/mixer/player.h"

#include "audio/gain.h"

#include <math.h>
#include <string.h>

#define HUM_SEND 0.25F

enum { NEW_SAMPLE_FADE_US = 250000 };

/* A playing loop. The bed has one voice for each ear; a source has one in all. */
struct playing_loop {
    const char *source;
    const char *sound;
    struct bus_voice *voices[2];
    struct link link;
};

static struct pool *pool_of(const struct cue_player *player) {
    return player->bank->waves.pool;
}

static void read_names(struct cue_player *player, struct mix_history *history, const char *names,
                       struct map *set) {
    const struct content *content = player->bank->content;
    char *rest = NULL;
    for (char *name = names ? strtok_r(pool_copy_text(pool_of(player), names), ",", &rest) : NULL;
         name; name = strtok_r(NULL, ",", &rest)) {
        name += strspn(name, " ");
        map_put_text(pool_of(player), set, name, name);
        if (map_get_text(&content->sounds, name) || map_get_text(&content->members, name) ||
            history_has_name(history, name, true))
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

void player_start(struct cue_player *player, struct mix_history *history) {
    read_names(player, history, player->bank->def->solo, &player->solo);
    read_names(player, history, player->bank->def->mute, &player->mute);
}

static bool is_named(const struct map *set, const struct audio_cue *cue) {
    return (cue->sound && map_get_text(set, cue->sound)) ||
           (cue->source && map_get_text(set, cue->source));
}

static bool is_wanted(const struct cue_player *player, const struct audio_cue *cue) {
    return (!player->solo.count || is_named(&player->solo, cue)) && !is_named(&player->mute, cue);
}

static const struct sound *sound_of(const struct cue_player *player, const struct audio_cue *cue) {
    return cue->sound ? map_get_text(&player->bank->content->sounds, cue->sound) : NULL;
}

static float share_of(int64_t value, int64_t whole) {
    return (float)value / (float)whole;
}

static enum timbre timbre_of(const struct character_cue *body) {
    switch (body ? body->kind : CHARACTER_NONE) {
    case CHARACTER_FOOTSTEP:
    case CHARACTER_JUMP:
        return TIMBRE_STEP;
    case CHARACTER_LANDING:
        return TIMBRE_LANDING;
    case CHARACTER_WET:
        return TIMBRE_SPLASH;
    case CHARACTER_CLOTH:
        return TIMBRE_CLOTH;
    case CHARACTER_BREATH:
        return text_equal(body->phase, "inhale") ? TIMBRE_INHALE : TIMBRE_EXHALE;
    default:
        return TIMBRE_CHIME;
    }
}

/* `body` is the character cue that caused the sound, or NULL. */
static void play_once(struct cue_player *player, const struct audio_cue *cue,
                      const struct character_cue *body) {
    const struct sound *sound = sound_of(player, cue);
    struct one_off played = gain_one_off(sound, body);
    int64_t gain = sound && is_wanted(player, cue) ? gain_of_one_off(played, cue) : 0;
    if (!gain)
        return;
    struct spread spread = gain_spread(played);
    float near = share_of(falloff_level(&spread, cue->path_mm.value), FULL_LEVEL);
    enum timbre timbre = timbre_of(body);
    int64_t lasts_us = body ? body->duration_us : 0; /* 0 plays the whole wave */
    unsigned take = synth_take(timbre, cue->at_us, lasts_us);
    int rate = player->bank->waves.rate;
    player->played++;
    bus_add(player->bus, (struct bus_voice){
                             .wave = bank_wave(player->bank, sound->name, timbre, SIDE_BOTH, take),
                             .start = mix_frame_at(cue->at_us, rate),
                             .stop = lasts_us ? mix_frame_at(cue->at_us + lasts_us, rate) : 0,
                             .direction = cue->direction,
                             .gain = share_of(gain, GAIN_ONE),
                             /* Reverb falls off half as fast as direct sound, so a far source
                              * sounds far. */
                             .send = 1 / sqrtf(near),
                             .muffling = share_of(cue->muffling.value, FIXED_ONE)});
}

static void end_loop(struct cue_player *player, struct playing_loop *loop, int64_t over_us) {
    for (size_t i = 0; i < COUNT_OF(loop->voices) && loop->voices[i]; i++) {
        bus_fade(player->bus, loop->voices[i], 0, over_us);
        loop->voices[i]->leaving = true;
    }
    map_put_text(pool_of(player), &player->loops, loop->source, NULL);
    list_remove(&player->playing, &loop->link);
    pool_free(pool_of(player), loop->sound);
    pool_free(pool_of(player), loop->source);
    pool_free(pool_of(player), loop);
}

static const struct wave *wave_of(struct cue_player *player, const struct playing_loop *loop,
                                  unsigned voice) {
    return *loop->source ? bank_wave(player->bank, loop->sound, TIMBRE_HUM, SIDE_BOTH, 0)
                         : bank_wave(player->bank, loop->sound, TIMBRE_BED,
                                     voice ? SIDE_RIGHT : SIDE_LEFT, voice);
}

void player_change_samples(struct cue_player *player) {
    LIST_EACH (loop, &player->playing, struct playing_loop, link) {
        if (!map_get_text(&player->bank->content->sounds, loop->sound))
            continue;
        for (unsigned i = 0; i < COUNT_OF(loop->voices) && loop->voices[i]; i++) {
            struct bus_voice *old = loop->voices[i];
            const struct wave *wave = wave_of(player, loop, i);
            if (wave == old->wave)
                continue;
            loop->voices[i] =
                bus_add(player->bus, (struct bus_voice){.wave = wave,
                                                        .start = old->start,
                                                        .loop = true,
                                                        .direction = old->direction,
                                                        .pan = old->pan,
                                                        .send = old->send,
                                                        .muffling = old->wanted_muffling});
            bus_fade(player->bus, loop->voices[i], old->wanted, NEW_SAMPLE_FADE_US);
            bus_fade(player->bus, old, 0, NEW_SAMPLE_FADE_US);
            old->leaving = true;
        }
    }
}

/* A loop's position follows the mix's clock, whether or not it is heard. Each source starts at its
 * own offset, so that two with the same sound are not in phase. */
static struct playing_loop *begin_loop(struct cue_player *player, const struct audio_cue *cue,
                                       const struct sound *sound) {
    struct playing_loop *loop = POOL_NEW(pool_of(player), struct playing_loop);
    loop->source = pool_copy_text(pool_of(player), cue->source ? cue->source : "");
    loop->sound = pool_copy_text(pool_of(player), sound->name);
    list_append(&player->playing, &loop->link);
    map_put_text(pool_of(player), &player->loops, loop->source, loop);
    if (cue->source) {
        const struct wave *wave = wave_of(player, loop, 0);
        int64_t lead = (int64_t)(hash_text(0, cue->source) % (uint64_t)player->bank->waves.rate);
        loop->voices[0] = bus_add(
            player->bus, (struct bus_voice){.wave = wave,
                                            .start = -lead,
                                            .loop = true,
                                            .direction = cue->direction,
                                            .send = HUM_SEND,
                                            .muffling = share_of(cue->muffling.value, FIXED_ONE)});
        return loop;
    }
    for (unsigned i = 0; i < COUNT_OF(loop->voices); i++) {
        const struct wave *wave = wave_of(player, loop, i);
        struct stereo pan =
            i ? (struct stereo){0, (float)M_SQRT1_2} : (struct stereo){(float)M_SQRT1_2, 0};
        loop->voices[i] =
            bus_add(player->bus, (struct bus_voice){.wave = wave, .loop = true, .pan = pan});
    }
    return loop;
}

static void play_loop(struct cue_player *player, const struct audio_cue *cue) {
    const struct sound *sound = sound_of(player, cue);
    float gain = share_of(gain_of_loop(cue->level.value, cue->volume.value), GAIN_ONE);
    struct playing_loop *loop = map_get_text(&player->loops, cue->source ? cue->source : "");
    if (loop && (gain == 0 || !text_equal(loop->sound, cue->sound))) {
        end_loop(player, loop, cue->fade_us);
        loop = NULL;
    }
    if (gain == 0 || !sound || !is_wanted(player, cue))
        return;
    if (!loop)
        loop = begin_loop(player, cue, sound);
    for (size_t i = 0; i < COUNT_OF(loop->voices) && loop->voices[i]; i++) {
        bus_fade(player->bus, loop->voices[i], gain, cue->fade_us);
        loop->voices[i]->wanted_muffling = share_of(cue->muffling.value, FIXED_ONE);
        if (cue->direction.set)
            loop->voices[i]->direction = cue->direction;
    }
}

static void play_cue(struct cue_player *player, const struct audio_cue *cue,
                     const struct character_cue *body) {
    if (cue->kind == AUDIO_SPACE)
        player->bus->space = (struct audio_cue){
            .tail = cue->tail, .delay_us = cue->delay_us, .direction = cue->direction};
    else if (cue->kind == AUDIO_AMBIENCE)
        play_loop(player, cue);
    else if (cue->kind == AUDIO_MUFFLING)
        play_once(player, cue, body);
}

/* A character sound's AUDIO_MUFFLING record comes directly after its character cue. */
void player_play(struct cue_player *player, struct span records) {
    struct character_cue body = {0};
    player->scratch.pool = pool_of(player);
    for (struct record record; !record_take(&records, &record);) {
        union record_value value;
        struct error error;
        if (!body.sound || record.kind != RECORD_AUDIO) /* otherwise `body` still needs its texts */
            arena_reset(&player->scratch);
        if (record_get(&record, &player->scratch, &value, &error))
            pool_fail_with(pool_of(player), &error);
        if (record.kind != RECORD_CHARACTER)
            play_cue(player, &value.audio_cue, body.sound ? &body : NULL);
        body = record.kind == RECORD_CHARACTER ? value.character_cue : (struct character_cue){0};
    }
}

enum status recorded_audio_load(struct recorded_audio *audio, struct log_reader *reader,
                                struct error *error) {
    enum status status = log_reader_rewind(reader, error);
    for (struct log_batch batch = {0}; !status && !batch.end;) {
        status = log_reader_next(reader, &batch, error);
        for (size_t i = 0; !status && i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            bool is_audio = record->kind == RECORD_AUDIO || record->kind == RECORD_AUDIO_RECAP;
            audio->has_listener |= is_audio;
            if (is_audio || record->kind == RECORD_CHARACTER)
                bytes_append(&audio->records, record->whole.data, record->whole.size);
        }
    }
    if (status && status != STATUS_DAMAGED)
        return status;
    return audio->records.failed ? error_no_memory(error) : log_reader_rewind(reader, error);
}

enum status recorded_audio_take(struct recorded_audio *audio, int64_t before_us,
                                struct arena *scratch, struct span *records, struct error *error) {
    struct span rest = {audio->records.data + audio->taken, audio->records.size - audio->taken};
    *records = (struct span){rest.data, 0};
    for (struct record record; !record_take(&rest, &record);) {
        union record_value value;
        arena_reset(scratch);
        if (record_get(&record, scratch, &value, error))
            return error->status;
        if ((record.kind == RECORD_CHARACTER ? value.character_cue.at_us : value.audio_cue.at_us) >=
            before_us)
            break;
        records->size += record.whole.size;
    }
    audio->taken += records->size;
    return STATUS_OK;
}
