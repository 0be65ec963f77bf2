#include "audio/follower.h"

#include "base/sort.h"
#include "runtime/sessions.h"
#include "state/world_state.h"

const char noisy_scenario[] =
    "troupe: 1\n"
    "duration: 9\n"
    "level:\n"
    "  height: 8\n"
    "  text: |\n"
    "    ........#.......\n"
    "    ........+.......\n"
    "    ........#.......\n"
    "    ........#.......\n"
    "    ........#.......\n"
    "doors: {gate: {at: [8.5, 1.5], transmission: 0.4}}\n"
    "sounds:\n"
    "  whirr: {min: 1, max: 20, falloff: linear, caption: pump noise}\n"
    "  buzz: {min: 1, max: 12}\n"
    "  drone: {volume: 40}\n"
    "  knock: {caption: knocking}\n"
    "  step:\n  takeoff:\n  clank:\n  drip:\n  swish:\n  thud:\n  in:\n  out:\n  pant:\n"
    "characters:\n"
    "  boy:\n"
    "    stride: 0.7\n"
    "    matrix: {any: {jog: step, run: step, land: thud, halt: takeoff}, idle: {jog: takeoff}}\n"
    "    wet: drip\n"
    "    cloth: swish\n"
    "    dry_time: 3\n"
    "    voice: {inhale: in, exhale: out, rest: [1, 1.4], sets: [{intensity: 0.3, exhale: pant}]}\n"
    "materials: {metal: {matrix: {any: {jog: clank}}}}\n"
    "zones:\n"
    "  puddle: {box: [[2, 0], [3, 5]], wet: 0.8}\n"
    "  pond: {box: [[13, 0], [15, 5]], layer: water}\n"
    "  gantry: {box: [[4, 0], [7, 5]], material: metal,\n"
    "           voice: {emotion: frantic, intensity: [0.4, 0.9], over: 0.7}}\n"
    "clips:\n"
    "  skid: {length: 0.5, elbow: [[0, 40], [0.5, -40]], action: brace,\n"
    "         events: {heel: {at: 0.1, matrix: halt, wet: true}}}\n"
    "  hop: {length: 0.6, loop: true, interruptible: true, jump: 0.1, land: 0.45}\n"
    "  dive: {length: 0.7, moves: [0, 1], jump: 0.2, land: 0.6}\n"
    "objects:\n"
    "  pump: {at: [12.5, 1.5], hum: whirr}\n"
    "  radio: {at: [1.5, 3.5], hum: buzz}\n"
    "  lamp: {at: [1.5, 6, 0.5], hum: buzz}\n"
    "actors:\n"
    "  ann: {at: [0.5, 0.5], speed: 2.4, character: boy, parts: {hand: {at: [0.2, 1, 0]}}}\n"
    "  bob: {at: [0.5, 4.5], speed: 4, character: boy}\n"
    "  cat: {at: [10.5, 4.5], character: boy}\n"
    "listener: ann\n"
    "bed: drone\n"
    "script:\n"
    "  - {parent: radio, to: bob}\n"
    "  - {route: bob, to: [7.5, 4.5]}\n"
    "  - {route: bob, to: [0.5, 3.5]}\n"
    "  - {move: bob, to: [2.5, 1, 3.5], for: 0.8, arc: 0.6}\n"
    "  - {play: {bob: dive}}\n"
    "  - {play: {cat: hop}, for: 2}\n"
    "  - {play: {ann.hand: [skid, skid]}}\n"
    "  - {at: 0.3, sound: knock, from: pump}\n"
    "  - {at: 0.9, sound: knock, from: pump}\n"
    "  - {at: 1, route: ann, to: [14.5, 2.5]}\n"
    "  - {at: 1, door: gate, locked: false}\n"
    "  - {at: 1.5, tune: whirr, from: pump, min: 2, max: 15, falloff: log, volume: 80, on: true}\n"
    "  - {at: 2, voice: cat, action: lift, engaged: active, emotion: glad, intensity: [0.2, 0.8],"
    " over: 0.5}\n"
    "  - {at: 2.5, tune: buzz, volume: 50}\n"
    "  - {at: 3, voice: cat, action: none, engaged: none, intensity: none, over: 1}\n"
    "  - {at: 3, spawn: twin, like: pump, to: [5.5, 2.5]}\n"
    "  - {at: 3.5, demolish: [8.5, 3.5], radius: 0.2}\n"
    "  - {at: 4, tune: bed, volume: 70}\n"
    "  - {at: 4.2, remove: twin}\n"
    "  - {at: 5, tune: all, max: 18}\n"
    "  - {at: 6, remove: bob}\n"
    "  - {at: 6.5, door: gate, open: false, locked: true}\n"
    "  - {at: 7, play: {cat: skid}}\n"
    "  - {at: 7.5, tune: whirr, on: false}\n";

static struct error error;

struct bytes follower_cues(const struct content *content, int64_t most_us) {
    int64_t for_us = content->duration_us.set ? content->duration_us.value : most_us;
    struct bytes log = sessions_record(
        content, (struct session_def){
                     .ticks = session_ticks_for(content, SOME_INT(fixed_min(for_us, most_us)))});
    struct bytes all = sessions_decompress(&log);
    struct bytes cues = {0};
    struct span rest = bytes_span(&all);
    for (struct record record; !record_take(&rest, &record);)
        if (record.kind == RECORD_CUE)
            bytes_append(&cues, record.whole.data, record.whole.size);
    bytes_release(&all);
    bytes_release(&log);
    return cues;
}

struct follower follower_start(const struct content *content, const struct bytes *cues) {
    struct follower follower = {.content = content, .cues = bytes_span(cues)};
    REQUIRE_OK(
        audio_create(content, content->seed, (struct sector_source){0}, &follower.audio, &error),
        error);
    return follower;
}

void follower_release(struct follower *follower) {
    audio_destroy(follower->audio);
    bytes_release(&follower->out);
}

int64_t follower_next_us(const struct follower *follower) {
    struct span rest = follower->cues;
    struct record record;
    if (record_take(&rest, &record))
        return NEVER_US;
    struct pool pool = {0};
    struct cue cue;
    REQUIRE_OK(record_get(&record, &(struct arena){.pool = &pool}, &cue, &error), error);
    pool_release(&pool);
    return cue.at_us;
}

void follower_take_cue(struct follower *follower) {
    int64_t at_us = follower_next_us(follower);
    struct record record;
    REQUIRE(!record_take(&follower->cues, &record), "no cue is left");
    REQUIRE_OK(audio_follow(follower->audio, record.whole, at_us, &follower->out, &error), error);
}

void follower_run_until(struct follower *follower, int64_t time_us) {
    struct span batch = follower->cues;
    for (struct record record; follower_next_us(follower) < time_us;)
        (void)record_take(&follower->cues, &record);
    batch.size -= follower->cues.size;
    REQUIRE_OK(audio_follow(follower->audio, batch, time_us, &follower->out, &error), error);
}

struct bytes follower_save(const struct follower *follower) {
    struct bytes state = {0};
    REQUIRE_OK(audio_save(follower->audio, &state, &error), error);
    return state;
}

void follower_restore(struct follower *follower) {
    struct bytes state = follower_save(follower);
    audio_destroy(follower->audio);
    REQUIRE_OK(audio_restore(follower->content, follower->content->seed, (struct sector_source){0},
                             bytes_span(&state), &follower->audio, &error),
               error);
    struct bytes again = follower_save(follower);
    REQUIRE(span_equal(bytes_span(&state), bytes_span(&again)),
            "a restore changed the state at %f s", (double)audio_time_us(follower->audio) / 1e6);
    bytes_release(&state);
    bytes_release(&again);
}

void follower_reload(struct follower *follower, const struct content *content) {
    REQUIRE_OK(audio_reload(follower->audio, content, &follower->out, &error), error);
    follower->content = content;
}

struct loop_listing {
    struct pool pool;
    struct span records;
    const char *text;
};

static void list_loops(void *context) {
    struct loop_listing *listing = context;
    struct world_state game = {.pool = &listing->pool};
    struct arena arena = {.pool = &listing->pool};
    struct record_filter filter = {0};
    for (struct record record; !record_take(&listing->records, &record);) {
        struct audio_cue cue;
        if (record_filter_next(&filter, record.kind) != RECORD_AUDIO)
            continue;
        REQUIRE_OK(record_get(&record, &arena, &cue, &error), error);
        world_state_apply_audio(&game, &cue);
    }
    struct world_sample sample = world_state_sample(&game, 0, &arena);
    const char **lines = (const char **)arena_alloc(&arena, sample.ambience.count, sizeof *lines);
    for (size_t i = 0; i < sample.ambience.count; i++) {
        const struct audio_cue *cue = &sample.ambience.items[i];
        lines[i] = scratch_printf("%s %s %g/%g", cue->source ? cue->source : "bed", cue->sound,
                                  (double)cue->level.value / 1e3, (double)cue->volume.value / 1e3);
    }
    sort_items((void *)lines, sample.ambience.count, sizeof *lines, sort_by_name);
    for (size_t i = 0; i < sample.ambience.count; i++)
        listing->text = scratch_printf("%s%s%s", listing->text, i ? "; " : "", lines[i]);
}

const char *follower_loops(struct span records) {
    struct loop_listing listing = {.records = records, .text = ""};
    REQUIRE_OK(pool_run(&listing.pool, list_loops, &listing, &error), error);
    pool_release(&listing.pool);
    return listing.text;
}
