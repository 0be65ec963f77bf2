/* Avoidance, judged as a game would see it: from the cues alone, in floating point. */
#include "render/throng.h"
#include "support/test.h"

#include <math.h>

static struct tally tally;

static void judge_throng(struct throng throng) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    throng_write(&throng, &text);
    bytes_append_text(&text, "troupe: 1\n");
    REQUIRE_OK(content_restore_sources(&(struct source){"throng.yaml", bytes_text(&text)}, 1,
                                       (struct span){0}, &content, &error),
               error);
    REQUIRE_OK(tally_session(&tally, content, NULL, NULL, &error), error);
    for (int i = 0; i < throng.count; i++)
        REQUIRE(spot_distance(tally.end[i], throng.to[i]) < 0.001, "w%d did not arrive", i);
    content_destroy(content);
    bytes_release(&text);
}

TEST(forty_swap_places_across_a_ring) {
    judge_throng(throng_ring(40, 8));
    ck_assert_double_ge(tally_nearest_m(&tally), 0.45);
}
