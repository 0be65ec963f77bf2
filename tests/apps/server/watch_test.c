/* `troupe serve --watch`, with files saved as editors save them. */
#include "apps/server/peer.h"
#include "runtime/sessions.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char scenario[] = "troupe: 1\n"
                               "include: cast.yaml\n"
                               "clips: clips.csv\n"
                               "rules: rules.lua\n"
                               "level: {file: level.txt}\n";
static const char cast[] = "actors: {ann: {at: [1.5, 1.5]}}\n";
static const char edited_cast[] = "actors: {bob: {at: [1.5, 1.5]}}\n";

struct watched {
    struct served served;
    struct peer peer;
};

/* Returns once the server has looked at its files, with a client that has the cues. */
static struct watched watch_file(const char *path) {
    struct watched watched = {.served = SERVE(path, "--watch", "--listen", "127.0.0.1:0")};
    watched.peer = peer_connect(watched.served);
    peer_say(&watched.peer, "{'subscribe': 'cues'}");
    ck_assert_str_eq(shown(peer_ask(&watched.peer, "{'reload': true}")),
                     "{'ok':true,'reloaded':false}");
    return watched;
}

static struct watched watch(void) {
    scratch_write("game.yaml", scenario);
    scratch_write("cast.yaml", cast);
    scratch_write("clips.csv", "name,length\nwave,1\n");
    scratch_write("rules.lua", "function on_start() end\n");
    scratch_write("level.txt", "#####\n#...#\n#####\n");
    return watch_file("game.yaml");
}

/* Stops the server, and checks that it reloaded that often and that its recording replays. */
static const char *finish(struct watched *watched, const char *reloads) {
    peer_close(&watched->peer);
    struct process server = served_stop(watched->served);
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM inputs WHERE kind = 'reload'"), reloads);
    struct process replay = TROUPE("replay", "last");
    REQUIRE_EXIT(replay, 0);
    return server.err;
}

static void move(const char *from, const char *to) {
    ck_assert_int_eq(rename(scratch_path(from), scratch_path(to)), 0);
}

static void save_by_renaming(void) {
    scratch_write("cast.tmp", edited_cast);
    move("cast.tmp", "cast.yaml");
}

static void save_after_a_backup(void) {
    move("cast.yaml", "cast.yaml~");
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
    scratch_write("cast.yaml", edited_cast);
}

static void save_after_truncating(void) {
    scratch_write("cast.yaml", "");
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
    scratch_write("cast.yaml", edited_cast);
}

static void save_with_the_same_size_and_time(void) {
    struct stat before;
    ck_assert_int_eq(stat(scratch_path("cast.yaml"), &before), 0);
    scratch_write("cast.yaml", edited_cast);
    const struct timespec times[] = {before.st_atim, before.st_mtim};
    ck_assert_int_eq(utimensat(AT_FDCWD, scratch_path("cast.yaml"), times, 0), 0);
}

static void save_as_a_link(void) {
    scratch_write("elsewhere/cast.yaml", edited_cast);
    ck_assert_int_eq(symlink("elsewhere/cast.yaml", scratch_path("cast.tmp")), 0);
    move("cast.tmp", "cast.yaml");
}

static void (*const ways_to_save[])(void) = {save_by_renaming, save_after_a_backup,
                                             save_after_truncating,
                                             save_with_the_same_size_and_time, save_as_a_link};

TEST_EACH(each_way_of_saving_is_one_reload, COUNT_OF(ways_to_save)) {
    struct watched watched = watch();
    ways_to_save[index]();
    ck_assert_str_eq(text_at(peer_cue(&watched.peer, "spawn"), "actor"), "bob");
    /* For the link, this changes only its target. */
    scratch_write("cast.yaml", cast);
    ck_assert_str_eq(text_at(peer_cue(&watched.peer, "spawn"), "actor"), "ann");
    const char *printed = finish(&watched, "2");
    REQUIRE_CONTAINS(printed, "reloaded game.yaml at ");
    REQUIRE_CONTAINS(printed, "ann was removed");
    REQUIRE(!strstr(printed, "not reloaded"), "%s", printed);
}

static const struct {
    const char *name, *bad, *place, *good;
} edits[] = {
    {"game.yaml", "troupe: 1\nactrs: {}\n", "game.yaml:2:", "troupe: 1\n"},
    {"game.yaml", "troupe: 1\ntick_rate: 20\n", "tick_rate", "troupe: 1\n"},
    {"clips.csv", "name,length\nwave,soon\n", "clips.csv:2:", "name,length\nwave,2\n"},
    {"rules.lua", "\nfunction on_idle(\n", "rules.lua:", "function on_idle() end\n"},
    {"level.txt", "#####\n#.?.#\n#####\n", "level.txt:2:", "######\n#....#\n######\n"},
};

TEST_EACH(a_bad_edit_is_reported_and_mending_it_reloads, COUNT_OF(edits)) {
    struct watched watched = watch();
    scratch_write(edits[index].name, edits[index].bad);
    REQUIRE_CONTAINS(text_at(peer_cue(&watched.peer, "reload_failed"), "message"),
                     edits[index].place);
    int64_t seq = integer_at(watched.peer.last, "seq");
    ck_assert_int_eq(integer_at(peer_next(&watched.peer), "seq"), seq + 1);
    REQUIRE_CONTAINS(text_at(peer_ask(&watched.peer, "{'reload': true}"), "error"),
                     edits[index].place);
    ck_assert_int_gt(integer_at(peer_ask(&watched.peer, "{'play': {'ann': 'wave'}}"), "ack"), 0);
    scratch_write(edits[index].name, edits[index].good);
    peer_cue(&watched.peer, "reload");
    REQUIRE_CONTAINS(finish(&watched, "1"), edits[index].place);
}

TEST(a_file_that_an_edit_names_is_watched_before_it_exists) {
    struct watched watched = watch();
    scratch_write("cast.yaml", scratch_printf("%sinclude: pets/dog.yaml\n", cast));
    REQUIRE_CONTAINS(text_at(peer_cue(&watched.peer, "reload_failed"), "message"), "dog.yaml");
    scratch_write("pets/dog.yaml", "actors: {dog: {at: [2.5, 1.5]}}\n");
    ck_assert_str_eq(text_at(peer_cue(&watched.peer, "spawn"), "actor"), "dog");
    scratch_write("pets/dog.yaml", "actors: {cat: {at: [2.5, 1.5]}}\n");
    ck_assert_str_eq(text_at(peer_cue(&watched.peer, "spawn"), "actor"), "cat");
    finish(&watched, "2");
}

/* One triangle of floor, as little-endian floats: (0, 0, 0), (0, 0, side) and (side, 0, 0). */
static void write_floor(uint8_t high_byte_of_side) {
    uint8_t corners[36] = {0};
    corners[23] = corners[27] = high_byte_of_side;
    scratch_write_bytes("floor.bin", corners, sizeof corners);
}

TEST(a_level_reloads_when_its_buffer_changes) {
    scratch_write(
        "floor.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}],"
        "\"nodes\": [{\"mesh\": 0}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
        "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3,"
        "\"type\": \"VEC3\"}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
        "\"buffers\": [{\"uri\": \"floor.bin\", \"byteLength\": 36}]}");
    scratch_write("game.yaml", "troupe: 1\nlevel: {file: floor.gltf}\nactors: {ann: {at: [2, 2]}}");
    write_floor(0x41); /* 8 m */
    if (strstr(TROUPE("check", "game.yaml").out, "assimp"))
        SKIP("this build has no assimp");
    struct watched watched = watch_file("game.yaml");
    write_floor(0x42); /* 32 m */
    peer_cue(&watched.peer, "reload");
    peer_ask(&watched.peer, "{'route': 'ann', 'to': [20, 2]}");
    finish(&watched, "1");
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM ops WHERE kind = 'route'"), "1");
}

TEST(watching_needs_a_scenario_and_reloading_needs_watching) {
    scratch_write("game.yaml", "troupe: 1\nduration: 1\n");
    TROUPE("run", "game.yaml");
    const char *const options[] = {"--resume", "--load", "--replay"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct process server =
            TROUPE("serve", options[i], "last", "--watch", "--listen", "127.0.0.1:0");
        REQUIRE_EXIT(server, 2);
        REQUIRE_CONTAINS(server.err, "--watch");
    }
    struct served served = SERVE("game.yaml", "--paused", "--listen", "127.0.0.1:0");
    struct peer peer = peer_connect(served);
    REQUIRE_CONTAINS(text_at(peer_ask(&peer, "{'reload': true}"), "error"), "--watch");
    peer_close(&peer);
    served_stop(served);
}

TEST(the_server_says_which_edits_it_cannot_take) {
    struct watched watched = watch();
    scratch_write("game.yaml", scratch_printf("%sseed: 5\nduration: 0.01\n", scenario));
    peer_cue(&watched.peer, "reload");
    const char *printed = finish(&watched, "1");
    REQUIRE_CONTAINS(printed, "the new `seed` does not apply");
    REQUIRE_CONTAINS(printed, "the new `duration` applies only");
}

TEST(resuming_a_running_session_says_that_it_branches) {
    struct watched watched = watch();
    struct served second = SERVE("--resume", "last", "--listen", "127.0.0.1:0");
    REQUIRE_CONTAINS(served_stop(second).err, "is still running");
    finish(&watched, "0");
}
