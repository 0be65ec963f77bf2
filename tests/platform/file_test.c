/* Files and folders, checked against POSIX's own calls. */
#include "base/pool.h"
#include "platform/file.h"
#include "support/scratch.h"
#include "support/test.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct span span_of(const char *text) {
    return (struct span){(const uint8_t *)text, strlen(text)};
}

static unsigned mode_of(const char *path) {
    struct stat about;
    ck_assert_int_eq(stat(path, &about), 0);
    return about.st_mode & 0777;
}

TEST(each_kind_of_file_is_told_apart) {
    const char *plain = scratch_write("plain", "12345");
    const char *link = scratch_path("link");
    const char *fifo = scratch_path("fifo");
    char start[8];
    ck_assert(!symlink(plain, link) && !mkfifo(fifo, 0600));
    ck_assert_int_eq(file_inspect(link).kind, FILE_PLAIN);
    ck_assert_int_eq(file_inspect(link).size, 5);
    ck_assert_int_eq(file_inspect_link(link).kind, FILE_LINK);
    ck_assert_int_eq(file_inspect(fifo).kind, FILE_SPECIAL);
    ck_assert_int_eq(file_inspect(scratch_folder()).kind, FILE_FOLDER);
    ck_assert(!file_inspect(scratch_path("plain/none")).kind && errno == ENOTDIR);
    ck_assert(file_is_same(plain, link) && !file_is_same(plain, fifo));
    ck_assert(!file_is_same(scratch_path("none"), scratch_path("none")));
    ck_assert_int_eq(file_read_start(plain, start, sizeof start), 5);
    ck_assert_int_eq(file_read_start(fifo, start, sizeof start), -1);
}

TEST(a_path_is_inside_only_whole_folders) {
    ck_assert(path_is_inside("/a/b", "/a") && path_is_inside("/a", "/a"));
    ck_assert(path_is_inside("/a", "/"));
    ck_assert(!path_is_inside("/ab", "/a") && !path_is_inside("/a", "/a/b"));
}

TEST(writing_replaces_longer_content_unless_the_file_must_be_new) {
    const char *path = scratch_write("f", "long and old");
    ck_assert(!file_write(path, span_of("new"), FILE_WRITE_NEW) && errno == EEXIST);
    ck_assert_str_eq(scratch_read("f"), "long and old");
    ck_assert(file_write(path, span_of("new"), FILE_WRITE_SYNC));
    ck_assert_str_eq(scratch_read("f"), "new");
}

TEST(a_replacement_is_whole_or_absent_and_leaves_no_draft) {
    const char *path = scratch_path("f");
    const char *draft = scratch_path("draft");
    umask(077);
    ck_assert(file_replace(path, draft, span_of("1"), FILE_WRITE_NEW | FILE_WRITE_PUBLIC));
    ck_assert_uint_eq(mode_of(path), 0644);
    ck_assert(file_replace(path, draft, span_of("2"), FILE_WRITE_NEW));
    ck_assert_str_eq(scratch_read("f"), "1");
    ck_assert(file_replace(path, draft, span_of("3"), 0));

    struct rlimit before;
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && !getrlimit(RLIMIT_FSIZE, &before));
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, before.rlim_max});
    int cause = file_replace(path, draft, span_of("too long"), 0) ? 0 : errno;
    setrlimit(RLIMIT_FSIZE, &before);
    ck_assert_int_eq(cause, EFBIG);
    ck_assert_str_eq(scratch_read("f"), "3");
    ck_assert(!scratch_exists("draft"));
}

TEST(moving_aside_takes_the_first_free_number) {
    struct bytes moved = {0};
    scratch_write("f.1", "older");
    ck_assert(file_move_aside(scratch_write("f", "old"), &moved));
    ck_assert_str_eq(bytes_text(&moved), scratch_path("f.2"));
    ck_assert_str_eq(scratch_read("f.1"), "older");
    ck_assert_str_eq(scratch_read("f.2"), "old");
    ck_assert(!file_move_aside(scratch_path("f"), &moved) && errno == ENOENT);
    ck_assert(!scratch_exists("f.3"));
    bytes_release(&moved);
}

TEST(a_draft_has_the_permissions_of_its_target) {
    const char *target = scratch_write("f", "old");
    char *draft = NULL;
    ck_assert_int_eq(chmod(target, 0640), 0);
    FILE *stream = stream_open_draft(target, &draft);
    ck_assert(stream && fputs("new", stream) >= 0 && stream_sync(stream));
    ck_assert_str_eq(scratch_read(draft), "new");
    ck_assert(!fclose(stream) && file_rename(draft, target));
    ck_assert_uint_eq(mode_of(target), 0640);
    free(draft);
}

TEST(offsets_go_beyond_4_gib_and_a_read_stops_at_the_end) {
    const int64_t far = INT64_C(5) << 30;
    FILE *stream = stream_open_temporary();
    char text[8] = "";
    size_t got = 0;
    ck_assert(file_write_at(stream_file(stream), (uint64_t)far, "abc", 3));
    ck_assert(file_read_at(stream_file(stream), (uint64_t)far + 1, text, sizeof text, &got));
    ck_assert(got == 2 && !strcmp(text, "bc"));
    ck_assert(stream_seek(stream, 0, SEEK_END) && stream_tell(stream) == far + 3);
    ck_assert_int_eq(fclose(stream), 0);
}

TEST(a_lock_is_held_until_its_file_is_closed) {
    const char *path = scratch_path("lock");
    struct file first;
    struct file second;
    ck_assert_int_eq(file_probe_lock(path), FILE_LOCK_FREE);
    ck_assert(file_open(&first, path, FILE_CREATE) && file_open(&second, path, FILE_UPDATE));
    ck_assert_int_eq(file_lock(first, true), FILE_LOCK_FREE);
    ck_assert_int_eq(file_lock(second, false), FILE_LOCK_HELD);
    ck_assert_int_eq(file_probe_lock(path), FILE_LOCK_HELD);
    ck_assert(file_close(&first));
    ck_assert_int_eq(file_probe_lock(path), FILE_LOCK_FREE);
    ck_assert(file_close(&second) && file_close(&second));
}

static bool is_read_as_others_see_it(const char *path) {
    int status = 0;
    pid_t other = fork();
    if (!other)
        _exit(file_is_being_read(path));
    ck_assert_int_eq(waitpid(other, &status, 0), other);
    return WEXITSTATUS(status);
}

TEST(a_mark_of_reading_covers_one_file) {
    const char *marked = scratch_write("a", "");
    const char *neighbour = scratch_write("b", "");
    struct file mark;
    file_mark_reading(marked, &mark);
    ck_assert(is_read_as_others_see_it(marked) && !is_read_as_others_see_it(neighbour));
    file_close(&mark);
    ck_assert(!is_read_as_others_see_it(marked));
}

TEST(folders_are_made_with_their_parents_and_listed_in_order) {
    struct error error;
    struct pool pool = {0};
    REQUIRE_OK(folder_make(scratch_path("top/b/deep"), &error), error);
    scratch_write("top/a", "");
    scratch_write("top/.hidden", "");
    const char **paths = folder_list(&pool, scratch_path("top/"));
    ck_assert_str_eq(paths[0], scratch_path("top/.hidden"));
    ck_assert_str_eq(paths[1], scratch_path("top/a"));
    ck_assert_str_eq(paths[2], scratch_path("top/b"));
    ck_assert_ptr_null(paths[3]);
    ck_assert(!folder_list(&pool, paths[1]) && errno == ENOTDIR);
    ck_assert_int_eq(folder_make(scratch_path("top/a/c"), &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "top/a is a file, not a folder");
    pool_release(&pool);
}
