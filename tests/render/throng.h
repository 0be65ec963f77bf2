/* Standard crowds, and a judge of how well a crowd keeps apart. The judge sees what a game would:
 * the cues alone, in floating point. The benchmarks use this too, so it does not need Check. */
#pragma once

#include "content/content.h"
#include "render/onlooker.h"

enum { THRONG_MOST = 100, THRONG_SIDE = 30, THRONG_WALL = 15, THRONG_SAMPLE_US = 20000 };

/* Walkers in a square of THRONG_SIDE metres. */
struct throng {
    int count;
    struct spot from[THRONG_MOST], to[THRONG_MOST];
    int doorway_m; /* the width of the gap in a wall down column THRONG_WALL, or 0 for no wall */
};

/* Each goes to the opposite point. */
struct throng throng_ring(int count, double radius_m);
/* Two blocks of 5 by 5, whose ways cross at a right angle or head on. */
struct throng throng_blocks(double spacing_m, bool head_on);
/* Two blocks of 5 by 5 that swap rooms. */
struct throng throng_doorway(int width_m, double spacing_m);

bool throng_is_floor(const void *throng, int column, int row);
/* Appends a scenario, without its `troupe: 1`. */
void throng_write(const struct throng *throng, struct bytes *text);

struct tally {
    int count;
    double nearest_m[THRONG_MOST][THRONG_MOST]; /* of each pair on one storey; the greater first */
    /* The rest is only for sessions. */
    bool recorded[THRONG_MOST][THRONG_MOST]; /* the pair has a row in `overlaps` */
    int overlaps, moves;
    int about_turns; /* of more than a right angle between two samples */
    double arrival_s[THRONG_MOST], last_arrival_s;
    struct spot end[THRONG_MOST];
    double longest_wait_s; /* for which anyone stood still in mid-walk */
    double longest_jump_m; /* between two cues */
};

void tally_begin(struct tally *tally, int count);
void tally_sample(struct tally *tally, const struct spot *spots);
double tally_nearest_m(const struct tally *tally);
/* Returns how many pairs came closer than this. */
int tally_pairs_within(const struct tally *tally, double distance_m);

typedef void throng_watcher(void *context, int64_t now_us, const struct spot *spots, int count);

/* Runs a session, and tallies its actors in order. `watch`, if not NULL, is given each sample. */
enum status tally_session(struct tally *tally, const struct content *content, throng_watcher *watch,
                          void *context, struct error *error);
