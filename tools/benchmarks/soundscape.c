/* What an update of the soundscape costs beside sources that are out of range, and a quiet day. */
#include "audio/audio.h"
#include "base/fixed.h"
#include "support/timing.h"

#include <stdio.h>

enum { IN_RANGE = 10, IN_LEVEL = 1000, SIDE = 512, ROOM = 8, UPDATES = 300, MOST_RATIO = 2 };

struct listening {
    struct content *content;
    struct audio *audio;
    int64_t tick;
    struct bytes cues, out;
};

static struct error error;

/* Rooms with a doorway in each wall. The listener is in the first, and those in range round it. */
static void begin(struct listening *listening, int sources) {
    struct bytes text = {0};
    bytes_printf(&text, "troupe: 1\nlevel:\n  text: |\n");
    for (int row = 0; row < SIDE; row++) {
        bytes_printf(&text, "    ");
        for (int column = 0; column < SIDE; column++) {
            bool is_wall = !(row % ROOM) || !(column % ROOM);
            bool is_gap = row % ROOM == ROOM / 2 || column % ROOM == ROOM / 2;
            bytes_append(&text, is_wall && !is_gap ? "#" : ".", 1);
        }
        bytes_printf(&text, "\n");
    }
    bytes_printf(&text, "sounds: {whirr: {max: 20}, drone: }\nbed: drone\nlistener: hero\n"
                        "actors: {hero: {at: [4.5, 4.5]}}\nobjects:\n");
    for (int i = 0; i < sources; i++)
        bytes_printf(&text, "  pump_%d: {at: [%d.5, %d.5], hum: whirr}\n", i,
                     i < IN_RANGE ? 2 + i % 4 * 4 : 34 + i % 40 * ROOM,
                     i < IN_RANGE ? 2 + i / 4 * 4 : 2 + i / 40 * ROOM);
    struct source source = {"soundscape.yaml", bytes_text(&text)};
    bench_require(
        content_restore_sources(&source, 1, (struct span){0}, &listening->content, &error), &error);
    bench_require(
        audio_create(listening->content, 1, (struct sector_source){0}, &listening->audio, &error),
        &error);
    bytes_release(&text);
}

static void play(struct listening *listening, int64_t ticks) {
    listening->tick += ticks;
    listening->out.size = 0;
    bench_require(audio_follow(listening->audio, bytes_span(&listening->cues),
                               tick_start_us(listening->tick, listening->content->tick_rate),
                               &listening->out, &error),
                  &error);
    listening->cues.size = 0;
}

/* The listener is put a metre from where it was, each tick. */
static void pace(void *context) {
    struct listening *listening = context;
    for (int i = 0; i < UPDATES; i++) {
        struct point at = {4500 + i % 2 * 1000, 0, 4500};
        int64_t now_us = tick_start_us(listening->tick, listening->content->tick_rate);
        record_put(&listening->cues, RECORD_CUE,
                   &(struct cue){
                       .kind = CUE_PLACE, .at_us = now_us, .actor = "hero", .at = SOME_POINT(at)});
        play(listening, 1);
    }
}

static void end(struct listening *listening) {
    audio_destroy(listening->audio);
    content_destroy(listening->content);
    bytes_release(&listening->cues);
    bytes_release(&listening->out);
}

int main(void) {
    struct listening few = {0};
    struct listening many = {0};
    begin(&few, IN_RANGE);
    begin(&many, IN_LEVEL);
    struct timed timings[] = {{.work = pace, .context = &few}, {.work = pace, .context = &many}};
    timing_compare(timings, COUNT_OF(timings));
    double ratio = timings[1].median_seconds / timings[0].median_seconds;
    printf("an update with %d sources: %.1f us; with %d: %.1f us; %.2f times (target %d at most)\n",
           IN_RANGE, timings[0].median_seconds * 1e6 / UPDATES, IN_LEVEL,
           timings[1].median_seconds * 1e6 / UPDATES, ratio, MOST_RATIO);
    double start = timing_now();
    play(&many, many.content->tick_rate * 24 * 60 * 60);
    printf("a day of standing among them: %.2f s, and %zu bytes of cues\n", timing_now() - start,
           many.out.size);
    end(&few);
    end(&many);
    return ratio > MOST_RATIO;
}
