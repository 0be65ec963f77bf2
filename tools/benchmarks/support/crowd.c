/* A crowd that wanders a map. */
#include "crowd.h"

#include "maps.h"
#include "timing.h"

#include <stdio.h>
#include <string.h>

struct choice {
    struct bytes name, level;
};

static void consider(const struct bench_map *map, void *context) {
    struct choice *choice = context;
    if (!map->typical || (choice->level.size && !strstr(map->name, "Aftershock")))
        return;
    choice->name.size = choice->level.size = 0;
    bytes_append_text(&choice->name, map->name);
    level_encode(map->level, &choice->level);
}

struct content *crowd_make(const char *folder, int walkers, const char *more) {
    struct choice choice = {0};
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    maps_each(folder, consider, &choice);
    bytes_printf(&text,
                 "troupe: 1\n"
                 "actors: {walker: {at: random, count: %d, does: wander}}\n"
                 "interactions:\n"
                 "  wander: {roles: [self], steps: [{route: self, to: random, within: 40}]}\n"
                 "%s",
                 walkers, more);
    bench_require(content_restore_sources(&(struct source){"crowd.yaml", bytes_text(&text)}, 1,
                                          bytes_span(&choice.level), &content, &error),
                  &error);
    printf("%d walkers on %s.\n", walkers,
           choice.name.size ? bytes_text(&choice.name) : "open ground");
    bytes_release(&text);
    bytes_release(&choice.name);
    bytes_release(&choice.level);
    return content;
}
