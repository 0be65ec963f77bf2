/* Drives a mix. The renderer's recorded cues are fed through audio/, as in the session. That gives
 * the audio cues that were recorded, and also works for another listener, or for a recording that
 * had none. The recorded audio cues are played only if the acoustics have changed since. */
#include "apps/mixer/mix.h"

#include "apps/mixer/player.h"
#include "apps/mixer/wav.h"
#include "audio/audio.h"
#include "runtime/replay/behaviour.h"
#include "runtime/session.h"
#include "state/world_state.h"

#include <inttypes.h>
#include <math.h>

/* Rendering starts RUN_UP_S early, to fill the reverb before the first frame. */
enum { RUN_UP_S = 3, LONGEST_RING_S = 10, EDGES_PER_SECOND = 200 };

/* Another listener than a snapshot's needs this long to hear its loops and measure its space. */
enum { SETTLING_US = 250000 };

struct mix {
    const struct mix_def *def;
    struct mix_result *result;
    struct pool pool;
    struct arena cue_arena, recorded_arena;
    struct content *content; /* the first */
    /* The content in force, if it is not the first; and the one that audio has just left. */
    struct revision *revision, *former;
    struct mix_history history;
    const char *listener;
    struct audio *audio; /* NULL if `recorded` is played instead */
    struct recorded_audio recorded;
    struct bytes heard;
    struct world_state shown;
    struct bank bank;
    struct bus bus;
    struct cue_player player;
    struct limiter limiter;
    struct wav wav;
    int64_t first, end; /* the range of frames to write */
    /* When the session starts and ends, and how far it has been heard and read intact. */
    int64_t start_us, session_us, followed_us, good_us;
    int64_t settled_us; /* the run-up waits until the cues before this time have been heard */
    bool rings_out;     /* the mix continues until the last sounds have died away */
    float gain, peak;
    struct error failure, damage;
};

static void require(struct mix *mix, enum status status) {
    if (status != STATUS_OK)
        pool_fail_with(&mix->pool, &mix->failure);
}

static const char *choose_listener(struct mix *mix) {
    const struct content *content = mix->content;
    const char *wanted = mix->def->listener ? mix->def->listener : content->listener;
    struct nearest nearest = {.word = wanted};
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct cast_member *member = &content->cast.items[i];
        if (wanted ? text_equal(member->name, wanted) : member->kind->actor)
            return member->name;
        if (wanted)
            nearest_offer(&nearest, member->name);
    }
    if (wanted && history_has_name(&mix->history, wanted, false))
        return wanted;
    if (nearest.best)
        pool_fail(&mix->pool, STATUS_BAD_INPUT,
                  "the scenario starts with no \"%s\" to listen; did you mean \"%s\"?", wanted,
                  nearest.best);
    if (!content->cast.count)
        pool_fail(&mix->pool, STATUS_BAD_INPUT, "the scenario has nobody to listen");
    return content->cast.items[0].name;
}

static void choose_span(struct mix *mix) {
    const struct mix_def *def = mix->def;
    struct log_extent extent = {0};
    enum status status = log_reader_extent(def->reader, &extent, &mix->failure);
    if (status == STATUS_DAMAGED && extent.ticks)
        mix->damage = mix->failure;
    else
        require(mix, status);
    int64_t rate = mix->content->tick_rate;
    mix->session_us = tick_start_us(fixed_clamp(extent.ticks, 0, INT32_MAX * rate), rate);
    mix->start_us = mix->good_us =
        tick_start_us(log_reader_preamble(def->reader)->header.first_tick, rate);
    int64_t from_us = fixed_max(def->from_us, mix->start_us);
    if (from_us && from_us >= mix->session_us)
        pool_fail(&mix->pool, status ? status : STATUS_BAD_INPUT,
                  "%s %s at %.3f s, so there is nothing to mix from %.3f s",
                  log_reader_name(def->reader), status ? "is damaged" : "ends",
                  (double)mix->session_us / SECOND_US, (double)from_us / SECOND_US);
    struct maybe_int planned = session_ticks_for(mix->content, mix->content->duration_us);
    mix->rings_out = !status && !planned.set;
    int64_t end_us = mix->session_us + (mix->rings_out ? LONGEST_RING_S * SECOND_US : 0);
    if (def->to_us.set)
        end_us = fixed_clamp(def->to_us.value, from_us, end_us);
    /* Two extra seconds cover a loop's start offset and its crossfade. A wave's start is also
     * measured. */
    mix->bank.most_frames =
        mix_frame_at(fixed_max(end_us, LOWPASS_MEASURED_S * SECOND_US) + 2 * SECOND_US, def->rate);
    mix->first = mix_frame_at(from_us, def->rate);
    mix->end = mix_frame_at(end_us, def->rate);
    if (mix->end - mix->first > WAV_MOST_FRAMES)
        pool_fail(&mix->pool, STATUS_BAD_INPUT,
                  "a WAV holds 4 GB, which is %" PRId64 " s at this rate, and this is %" PRId64
                  " s; mix it in parts with --from and --to, or lower --rate",
                  WAV_MOST_FRAMES / def->rate, (mix->end - mix->first) / def->rate);
    /* Blocks fall where they would in a mix of the whole past. */
    int64_t run_up = mix_frame_at(fixed_max(mix->start_us - RUN_UP_S * SECOND_US, 0), def->rate);
    mix->bus.frame = run_up - run_up % MIX_BLOCK;
    history_load(&mix->history, end_us);
}

static void follow(struct mix *mix, struct span records, int64_t shown_us) {
    mix->followed_us = fixed_max(mix->followed_us, shown_us);
    if (!mix->audio) {
        struct span due;
        require(mix, recorded_audio_take(&mix->recorded, mix->followed_us, &mix->recorded_arena,
                                         &due, &mix->failure));
        player_play(&mix->player, due);
        return;
    }
    mix->heard.size = 0;
    require(mix, audio_follow(mix->audio, records, mix->followed_us, &mix->heard, &mix->failure));
    player_play(&mix->player, bytes_span(&mix->heard));
}

/* Writes a block. Both ends of the file are faded, since either may cut into a sound. */
static void write_block(struct mix *mix, struct stereo *block, int64_t at) {
    int64_t from = fixed_max(mix->first - at, 0);
    int64_t to = fixed_min(mix->end - at, MIX_BLOCK);
    int64_t edge = mix->def->rate / EDGES_PER_SECOND;
    for (int64_t i = from; i < to; i++) {
        int64_t inside = fixed_min(at + i - mix->first, mix->end - 1 - at - i);
        float gain = inside < edge ? (float)inside / (float)edge : 1;
        block[i] = (struct stereo){block[i].left * gain, block[i].right * gain};
        float left = fabsf(block[i].left);
        float right = fabsf(block[i].right);
        mix->peak = left > mix->peak ? left : mix->peak;
        mix->peak = right > mix->peak ? right : mix->peak;
    }
    if (from >= to)
        return;
    require(mix, wav_write(&mix->wav, block + from, (size_t)(to - from), &mix->failure));
    mix->result->frames += to - from;
}

static bool is_done(const struct mix *mix) {
    return mix->bus.frame - LIMITER_DELAY >= mix->end;
}

static int64_t block_end_us(const struct mix *mix) {
    return fixed_scale(mix->bus.frame + MIX_BLOCK, SECOND_US, mix->def->rate);
}

static void make_block(struct mix *mix) {
    const struct mix_def *def = mix->def;
    mix->bus.facing = world_state_own_facing(&mix->shown, mix->listener, block_end_us(mix));
    if (def->progress)
        def->progress(def->context, mix->followed_us, mix->session_us);
    if (mix->bus.frame < mix->first - (int64_t)RUN_UP_S * def->rate) {
        bus_skip(&mix->bus);
        return;
    }
    struct stereo block[MIX_BLOCK];
    int64_t at = mix->bus.frame - LIMITER_DELAY;
    bus_play(&mix->bus, block);
    for (size_t i = 0; i < MIX_BLOCK; i++)
        block[i] = (struct stereo){block[i].left * mix->gain, block[i].right * mix->gain};
    limiter_pass(&mix->limiter, block);
    write_block(mix, block, at);
}

static void play_until(struct mix *mix, int64_t time_us) {
    while (time_us >= mix->settled_us && !is_done(mix) && block_end_us(mix) <= time_us) {
        follow(mix, (struct span){0}, fixed_max(block_end_us(mix), mix->settled_us));
        make_block(mix);
    }
}

/* Without --listener, the mix follows an edit of the scenario's listener. */
static void reload(struct mix *mix, int64_t at_us) {
    const char *scenario = NULL;
    struct revision *revision = history_next_reload(&mix->history, at_us, &scenario);
    if (!revision)
        return;
    revision_release(mix->former);
    mix->former = mix->revision;
    mix->revision = revision;
    follow(mix, (struct span){0}, at_us);
    struct content *content = revision->content;
    if (content->listener && !mix->def->listener)
        mix->listener = pool_copy_text(&mix->pool, content->listener);
    content->listener = mix->listener;
    mix->heard.size = 0;
    if (mix->audio)
        require(mix, audio_reload(mix->audio, content, &mix->heard, &mix->failure));
    mix->bank.content = content;
    mix->bank.scenario = scenario ? scenario : mix->bank.scenario;
    bank_check(&mix->bank);
    player_play(&mix->player, bytes_span(&mix->heard));
    player_change_samples(&mix->player);
}

static void take_cue(struct mix *mix, const struct record *record) {
    struct cue cue;
    arena_reset(&mix->cue_arena);
    require(mix, record_get(record, &mix->cue_arena, &cue, &mix->failure));
    play_until(mix, cue.at_us);
    if (is_done(mix))
        return;
    if (cue.kind == CUE_RELOAD)
        reload(mix, cue.at_us);
    follow(mix, record->whole, cue.at_us);
    if (cue_has(&cue, CUE_CHANGES_ENTITY))
        world_state_apply_cue(&mix->shown, &cue);
}

static void read_cues(struct mix *mix) {
    for (struct log_batch batch = {0}; !batch.end && !is_done(mix);) {
        enum status status = log_reader_next(mix->def->reader, &batch, &mix->failure);
        if (status == STATUS_DAMAGED) {
            mix->damage = mix->failure;
            return;
        }
        require(mix, status);
        for (size_t i = 0; i < batch.records.count; i++)
            if (batch.records.items[i].kind == RECORD_CUE)
                take_cue(mix, &batch.records.items[i]);
        if (!batch.end)
            mix->good_us = tick_start_us(batch.mark.tick + 1, mix->content->tick_rate);
    }
}

/* Moves the end of the mix earlier, but leaves room for the fade. */
static void end_soon(struct mix *mix, int64_t time_us) {
    int64_t soonest = mix->bus.frame + mix->def->rate / EDGES_PER_SECOND;
    mix->end = fixed_min(mix->end, fixed_max(soonest, mix_frame_at(time_us, mix->def->rate)));
}

static void finish(struct mix *mix) {
    if (mix->damage.status)
        end_soon(mix, mix->good_us);
    play_until(mix, mix->session_us);
    while (!is_done(mix)) {
        if (bus_is_quiet(&mix->bus))
            end_soon(mix, mix->session_us);
        make_block(mix);
    }
}

static void create_audio(struct mix *mix) {
    const struct mix_history *history = &mix->history;
    struct sector_source sectors = mix->def->sectors;
    uint64_t seed = log_reader_preamble(mix->def->reader)->header.seed;
    struct audio **audio = &mix->audio;
    if (history->opening.audio.size)
        require(mix, audio_restore(mix->content, seed, sectors, bytes_span(&history->opening.audio),
                                   audio, &mix->failure));
    else if (history->opening.ticks)
        require(mix, audio_join(mix->content, seed, sectors, bytes_span(&history->scene), audio,
                                &mix->failure));
    else
        require(mix, audio_create(mix->content, seed, sectors, audio, &mix->failure));
    if (fixed_abs(audio_time_us(*audio) - mix->start_us) > SNAPSHOT_MOST_BEHIND_US)
        pool_fail(&mix->pool, STATUS_DAMAGED, "%s starts with audio of the wrong time",
                  log_reader_name(mix->def->reader));
    audio_name_footfalls(*audio);
}

static void start_audio(struct mix *mix, bool same_listener) {
    const struct mix_def *def = mix->def;
    const struct log_preamble *preamble = log_reader_preamble(def->reader);
    if (same_listener &&
        behaviour_explain(behaviour_history, preamble, DIFFERS_IN_HEARING_TICK).count)
        require(mix, recorded_audio_load(&mix->recorded, def->reader, &mix->failure));
    if (mix->recorded.has_listener)
        return;
    create_audio(mix);
    if (!mix->start_us)
        return;
    /* The loops and the reverb start in the run-up. */
    require(mix, audio_recap(mix->audio, &mix->heard, &mix->failure));
    player_play(&mix->player, bytes_span(&mix->heard));
    if (!same_listener)
        mix->settled_us = fixed_min(mix->start_us + SETTLING_US, mix->session_us);
}

/* Sets up the entities that the session starts with, for the way that the listener faces. */
static void show_start(struct mix *mix) {
    const struct content *content = mix->content;
    uint64_t seed = log_reader_preamble(mix->def->reader)->header.seed;
    for (size_t i = 0; !mix->start_us && i < content->cast.count; i++) {
        const struct cast_member *member = &content->cast.items[i];
        world_state_apply_cue(&mix->shown,
                              &(struct cue){.kind = CUE_SPAWN,
                                            .actor = member->name,
                                            .at = SOME_POINT(content_start(content, member, seed)),
                                            .facing = SOME_INT(member->kind->facing)});
    }
    struct span rest = bytes_span(&mix->history.scene);
    for (struct record record; !record_take(&rest, &record);) {
        struct cue cue = {0};
        arena_reset(&mix->cue_arena);
        if (record.kind == RECORD_RECAP)
            require(mix, record_get(&record, &mix->cue_arena, &cue, &mix->failure));
        world_state_apply_cue(&mix->shown, &cue);
    }
    mix->bus.facing = world_state_own_facing(&mix->shown, mix->listener, mix->start_us);
}

static void render(void *context) {
    struct mix *mix = context;
    const struct mix_def *def = mix->def;
    struct pool *pool = mix->cue_arena.pool = mix->shown.pool = &mix->pool;
    mix->shown.poses_only = true;
    mix->recorded_arena.pool = pool;
    require(mix, session_shown_content(def->reader, &mix->content, &mix->failure));
    mix->history = (struct mix_history){.reader = def->reader, .pool = pool};
    mix->bank = (struct bank){.def = def,
                              .content = mix->content,
                              .scenario = log_reader_preamble(def->reader)->about.scenario,
                              .waves = {.pool = pool, .rate = def->rate}};
    mix->bus = (struct bus){.waves = &mix->bank.waves, .dry = def->dry};
    mix->player = (struct cue_player){.bank = &mix->bank, .bus = &mix->bus};
    choose_span(mix);
    mix->listener = choose_listener(mix);
    bool same_listener = text_equal(mix->listener, mix->content->listener);
    mix->content->listener = mix->listener;
    (void)snprintf(mix->result->listener, sizeof mix->result->listener, "%s", mix->listener);
    player_start(&mix->player, &mix->history);
    bank_check(&mix->bank);
    reverb_start(&mix->bus.reverb, pool, def->rate);

    show_start(mix);
    start_audio(mix, same_listener);
    require(mix, wav_open(&mix->wav, def->rate, &mix->failure));
    read_cues(mix);
    finish(mix);
    if (mix->damage.status)
        pool_fail_with(pool, &mix->damage);
}

enum status mix_render(const struct mix_def *def, struct mix_result *result, struct error *error) {
    *result = (struct mix_result){0};
    struct mix mix = {.def = def,
                      .result = result,
                      .wav = {.stream = def->stream, .name = def->name},
                      .gain = powf(10, (float)def->gain_mdb / (20 * FIXED_ONE))};
    limiter_start(&mix.limiter, def->rate);
    enum status status = wav_close(&mix.wav, pool_run(&mix.pool, render, &mix, error), error);
    result->peak_db =
        mix.peak * INT16_MAX > 0.5F ? 20 * log10((double)mix.peak) : -(double)INFINITY;
    result->limited_db = 20 * log10(1 / (double)mix.limiter.least_gain);
    result->played = mix.player.played;
    result->dropped = mix.bus.dropped;
    result->samples = mix.bank.samples;
    result->stand_ins = mix.bank.stand_ins;
    waves_close(&mix.bank.waves);
    audio_destroy(mix.audio);
    bytes_release(&mix.heard);
    bytes_release(&mix.recorded.records);
    history_release(&mix.history);
    pool_release(&mix.pool);
    revision_release(mix.revision);
    revision_release(mix.former);
    content_destroy(mix.content);
    return status;
}
