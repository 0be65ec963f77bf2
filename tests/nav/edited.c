/* Random edits to a drawn level, and the level that would be drawn that way from the start. */
#include "nav/edited.h"

#include "support/test.h"

void edited_at_random(struct drawn *drawn, struct random *random) {
    if (world_door_count(drawn->world) && random_below(random, 2)) {
        uint32_t door = (uint32_t)random_between(random, 1, world_door_count(drawn->world));
        world_set_door(drawn->world, door,
                       (struct door){.locked = !world_door_is_wall(drawn->world, door)});
        return;
    }
    int64_t size = drawn->cell_mm;
    struct demolition blast = {0};
    blast.at.x = (int32_t)random_between(random, 0, drawn->columns * size);
    blast.at.z = (int32_t)random_between(random, 0, drawn->rows * size);
    blast.radius_mm = random_between(random, 0, random_below(random, 8) ? size : 4 * size);
    struct error error;
    REQUIRE_OK(world_demolish(drawn->world, blast, &error), error);
}

struct drawn edited_redrawn(const struct drawn *drawn) {
    struct bytes text = {0};
    int size = drawn->cell_mm;
    for (int row = 0; row < drawn->rows; row++) {
        for (int column = 0; column < drawn->columns; column++) {
            struct point middle = {column * size + size / 2, 0, row * size + size / 2};
            bytes_append(&text, world_on_floor(drawn->world, middle) ? "." : "#", 1);
        }
        bytes_append_text(&text, "\n");
    }
    struct drawn fresh = drawn_from_text(bytes_text(&text), size);
    bytes_release(&text);
    return fresh;
}
