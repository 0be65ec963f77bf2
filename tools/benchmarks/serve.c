/* A real `troupe serve` on loopback, under many subscribers and under a crowd with deaf ones.
 * Times are by the wall clock, so it wants a quiet machine. */
#include "support/program.h"
#include "support/timing.h"

#include "base/bytes.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_SUBSCRIBERS = 200,
    MOST_COMMANDS = 12000,
    TICK_RATE = 30,
    PATIENCE_MS = 60000,
    READ_BYTES = 64 << 10,
    PATH_BYTES = 256,
};

struct client {
    int socket;
    struct bytes unread;
    int64_t seq; /* the last seen, or -1 before the state */
    int64_t cues, out_of_order;
    bool ended;
};

struct load {
    char database[PATH_BYTES];
    int port;
    /* The first sends the commands; then come the subscribers that read. */
    struct client clients[1 + MOST_SUBSCRIBERS];
    size_t client_count;
    /* By command. Answers come in the order asked. */
    double sent_ms[MOST_COMMANDS], waited_ms[MOST_COMMANDS];
    int64_t ticks[MOST_COMMANDS];
    size_t sent, acknowledged;
};

static const char *folder;
static pid_t server; /* killed at exit */

static bool verdict(bool met, const char *target) {
    printf("  %s: %s\n", met ? "met" : "MISSED", target);
    return met;
}

static double now_ms(void) {
    struct timespec now;
    ENSURE(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void kill_server(void) {
    if (server && kill(server, SIGKILL) == 0)
        waitpid(server, NULL, 0);
    server = 0;
}

static FILE *start_server(struct load *load, const char *scenario, const char *name) {
    char line[PATH_BYTES] = "";
    (void)snprintf(load->database, sizeof load->database, "%s/%s.db", folder, name);
    FILE *output = program_start(".",
                                 (const char *const[]){"troupe", "serve", scenario, "--listen",
                                                       "127.0.0.1:0", "--db", load->database, NULL},
                                 &server);
    bench_insist(fgets(line, sizeof line, output) && strchr(line, ':'), "the server did not start");
    load->port = (int)strtol(strrchr(line, ':') + 1, NULL, 10);
    return output;
}

static double server_memory_mb(void) {
    char text[PATH_BYTES];
    (void)snprintf(text, sizeof text, "/proc/%d/statm", (int)server);
    FILE *file = fopen(text, "r");
    bench_insist(file && fgets(text, sizeof text, file), "cannot read the server's memory use");
    (void)fclose(file);
    return strtod(text + strcspn(text, " "), NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static void say(int socket, const char *line) {
    bench_insist(send(socket, line, strlen(line), MSG_NOSIGNAL) == (ssize_t)strlen(line),
                 "the server takes no more");
}

static int dial(const struct load *load, bool subscribe) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)load->port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int on = 1;
    int made = socket(AF_INET, SOCK_STREAM, 0);
    bench_insist(made >= 0 && connect(made, (struct sockaddr *)&address, sizeof address) == 0 &&
                     setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
                     fcntl(made, F_SETFL, O_NONBLOCK) == 0,
                 "cannot connect");
    if (subscribe)
        say(made, "{\"subscribe\":\"cues\"}\n");
    return made;
}

static void add_clients(struct load *load, size_t subscribers) {
    for (load->client_count = 0; load->client_count <= subscribers; load->client_count++)
        load->clients[load->client_count] =
            (struct client){.socket = dial(load, load->client_count > 0), .seq = -1};
}

static void release(struct load *load) {
    for (size_t i = 0; i < load->client_count; i++) {
        close(load->clients[i].socket);
        bytes_release(&load->clients[i].unread);
    }
}

static void take_answer(struct load *load, const char *line) {
    json_t *answer = json_loads(line, 0, NULL);
    size_t index = load->acknowledged++;
    bench_insist(index < load->sent && json_object_get(answer, "ack"), line);
    load->waited_ms[index] = now_ms() - load->sent_ms[index];
    load->ticks[index] = json_integer_value(json_object_get(answer, "tick"));
    json_decref(answer);
}

/* Parsing 200,000 cues a second in full would take the processor from the server. */
static void take_cue(struct client *client, const char *line) {
    static const char key[] = "\"seq\":";
    const char *found = strstr(line, key);
    bench_insist(found, line);
    int64_t seq = strtoll(found + strlen(key), NULL, 10);
    if (client->seq < 0) {
        client->seq = strstr(line, "\"cue\":\"state\"") ? seq : -1;
        return;
    }
    client->out_of_order += seq != client->seq + 1;
    client->seq = seq;
    client->cues++;
}

static void read_from(struct load *load, struct client *client) {
    struct bytes *unread = &client->unread;
    uint8_t *room = bytes_reserve(unread, READ_BYTES);
    bench_insist(room, "out of memory");
    ssize_t size = recv(client->socket, room, READ_BYTES, 0);
    client->ended = size == 0 || (size < 0 && errno != EAGAIN);
    unread->size += size < 0 ? 0 : (size_t)size;
    char *line = (char *)unread->data;
    for (char *end; (end = memchr(line, '\n', unread->size)); line = end + 1) {
        *end = '\0';
        unread->size -= (size_t)(end + 1 - line);
        if (client == load->clients)
            take_answer(load, line);
        else
            take_cue(client, line);
    }
    memmove(unread->data, line, unread->size);
}

/* Reads what comes within a millisecond. Returns whether any connection is still open. */
static bool pump(struct load *load) {
    struct pollfd watched[1 + MOST_SUBSCRIBERS];
    bool any_open = false;
    for (size_t i = 0; i < load->client_count; i++) {
        const struct client *client = &load->clients[i];
        watched[i] = (struct pollfd){.fd = client->ended ? -1 : client->socket, .events = POLLIN};
        any_open |= !client->ended;
    }
    poll(watched, load->client_count, 1);
    for (size_t i = 0; i < load->client_count; i++)
        if (watched[i].revents)
            read_from(load, &load->clients[i]);
    return any_open;
}

/* Each command makes a cue for every subscriber, and can be told from the rest in the database. */
static void send_command(struct load *load) {
    char line[64];
    ENSURE(load->sent < MOST_COMMANDS);
    (void)snprintf(line, sizeof line, "{\"ui\":\"bench %zu\",\"now\":true}\n", load->sent);
    load->sent_ms[load->sent++] = now_ms();
    say(load->clients[0].socket, line);
}

/* Keeps to the rate whether or not answers come. */
static void drive(struct load *load, size_t rate, size_t seconds) {
    double start_ms = now_ms();
    for (size_t count = 0; count < rate * seconds; pump(load))
        for (; count < rate * seconds && (double)count * 1e3 / (double)rate <= now_ms() - start_ms;
             count++)
            send_command(load);
}

static void await_answers(struct load *load) {
    for (double start_ms = now_ms(); load->acknowledged < load->sent;)
        bench_insist(pump(load) && now_ms() - start_ms < PATIENCE_MS,
                     "a command was never answered");
}

static void await_closing(struct load *load) {
    for (double start_ms = now_ms(); pump(load);)
        bench_insist(now_ms() - start_ms < PATIENCE_MS, "the server did not end");
}

static sqlite3_stmt *query(const struct load *load, const char *sql) {
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    bench_insist(sqlite3_open(load->database, &database) == SQLITE_OK &&
                     sqlite3_prepare_v2(database, sql, -1, &statement, NULL) == SQLITE_OK,
                 "cannot query the database");
    sqlite3_close_v2(database); /* once the statement is finalized */
    return statement;
}

static int64_t count_rows(const struct load *load, const char *sql) {
    sqlite3_stmt *statement = query(load, sql);
    bench_insist(sqlite3_step(statement) == SQLITE_ROW, "cannot query the database");
    int64_t count = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return count;
}

static int64_t count_missed_ticks(const struct load *load) {
    return count_rows(load, "SELECT count(*) FROM stalls WHERE thread = 'sim'");
}

/* SQLite's cache has every page written until it reaches 8 MiB, which takes longer than a run. */
static double cache_size_mb(const struct load *load) {
    const off_t most_bytes = 8 << 20;
    struct stat file;
    bench_insist(stat(load->database, &file) == 0, "the database has gone");
    return (double)(file.st_size < most_bytes ? file.st_size : most_bytes) / 1e6;
}

/* How many of the acknowledged commands are there, in order, at the tick that was promised. */
static size_t count_kept(const struct load *load) {
    sqlite3_stmt *rows = query(load, "SELECT CAST(substr(command ->> 'ui', 7) AS INTEGER), tick "
                                     "FROM inputs WHERE kind = 'ui' ORDER BY rowid");
    size_t kept = 0;
    while (kept < load->acknowledged && sqlite3_step(rows) == SQLITE_ROW &&
           sqlite3_column_int64(rows, 0) == (int64_t)kept &&
           sqlite3_column_int64(rows, 1) == load->ticks[kept])
        kept++;
    sqlite3_finalize(rows);
    return kept;
}

/* The number of ticks that replay as recorded, or 0 if any does not. A killed session
 * is never `ok`, since its end is missing. */
static int64_t replay(const struct load *load) {
    pid_t pid = 0;
    FILE *output = program_start(
        ".",
        (const char *const[]){"troupe", "replay", "last", "--json", "--db", load->database, NULL},
        &pid);
    json_t *result = json_loadf(output, 0, NULL);
    int64_t ticks = json_is_true(json_object_get(result, "verified")) &&
                            json_is_null(json_object_get(result, "divergence"))
                        ? json_integer_value(json_object_get(result, "ticks"))
                        : 0;
    json_decref(result);
    (void)fclose(output);
    waitpid(pid, NULL, 0);
    return ticks;
}

static struct extremes report_answers(struct load *load) {
    struct extremes waits = timing_spread(load->waited_ms, load->acknowledged);
    printf("  %zu commands acknowledged: median %.1f ms, worst %.1f ms\n", load->acknowledged,
           waits.median, waits.most);
    return waits;
}

static bool report_subscribers(const struct load *load) {
    int64_t cues = 0;
    int64_t last_seq = 0;
    size_t whole = 0;
    for (size_t i = 1; i < load->client_count; i++)
        last_seq = load->clients[i].seq > last_seq ? load->clients[i].seq : last_seq;
    for (size_t i = 1; i < load->client_count; i++) {
        const struct client *client = &load->clients[i];
        cues += client->cues;
        whole +=
            !client->out_of_order && client->seq == last_seq && client->cues >= (int64_t)load->sent;
    }
    printf("  %lld cues delivered; %zu subscribers had every one, once\n", (long long)cues, whole);
    return whole == load->client_count - 1;
}

static bool measure_subscribers(void) {
    static struct load load;
    double memory_mb[3];
    int status = 0;
    puts("The household, with 200 subscribers and 1,000 commands a second, for 12 s.");
    FILE *output = start_server(&load, "examples/household/household.yaml", "household");
    add_clients(&load, MOST_SUBSCRIBERS);
    for (double start_ms = now_ms(); load.clients[MOST_SUBSCRIBERS].seq < 0;)
        bench_insist(pump(&load) && now_ms() - start_ms < PATIENCE_MS, "no state came");
    for (size_t i = 0; i < COUNT_OF(memory_mb); i++) {
        drive(&load, 1000, i ? 5 : 2);
        memory_mb[i] = server_memory_mb();
    }
    await_answers(&load);
    /* So that the cues of the last commands are out before the end. */
    for (double start_ms = now_ms(); now_ms() - start_ms < 500;)
        pump(&load);
    kill(server, SIGTERM);
    await_closing(&load);
    bench_insist(waitpid(server, &status, 0) == server, "lost the server");
    server = 0;
    /* Its exit status also speaks of the scenario's expectations, which need ten minutes. */
    bench_insist(WIFEXITED(status) &&
                     count_rows(&load, "SELECT count(*) FROM sessions WHERE status = 'complete'") ==
                         1,
                 "the server failed");
    (void)fclose(output);

    int64_t missed = count_missed_ticks(&load);
    double cached_mb = cache_size_mb(&load);
    report_answers(&load);
    printf("  %lld ticks missed\n", (long long)missed);
    printf("  resident memory: %.1f MB at 2 s, %.1f MB at 7 s, %.1f MB at 12 s; cache %.1f MB\n",
           memory_mb[0], memory_mb[1], memory_mb[2], cached_mb);
    bool met = verdict(report_subscribers(&load), "no cue is missed or doubled");
    met &= verdict(!missed, "no tick is missed");
    met &= verdict(memory_mb[2] - memory_mb[0] <= cached_mb + 1,
                   "memory grows by at most 1 MB besides SQLite's cache");
    release(&load);
    return met;
}

static void write_crowd(const char *path) {
    static const char text[] =
        "troupe: 1\n"
        "actors: {walker: {at: random, count: 20000, does: wander}}\n"
        "interactions:\n"
        "  wander: {roles: [self], steps: [{route: self, to: random, within: 40}]}\n";
    FILE *file = fopen(path, "w");
    bench_insist(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write the scenario");
}

static bool measure_crowd(void) {
    static struct load load;
    char scenario[PATH_BYTES];
    int deaf[4];
    puts("20,000 walkers, four subscribers that never read and 100 commands a second, for 10 s; "
         "then kill -9.");
    (void)snprintf(scenario, sizeof scenario, "%s/crowd.yaml", folder);
    write_crowd(scenario);
    FILE *output = start_server(&load, scenario, "crowd");
    add_clients(&load, 0);
    for (size_t i = 0; i < COUNT_OF(deaf); i++)
        deaf[i] = dial(&load, true);
    drive(&load, 100, 10);
    double memory_mb = server_memory_mb();
    /* With commands in flight. Whatever answers had been sent by then still count. */
    kill_server();
    await_closing(&load);
    (void)fclose(output);
    bench_insist(load.acknowledged > 1, "no command was answered");

    size_t last = load.acknowledged - 1;
    /* Both ticks fall between the first sending and the last answer, so this errs low. */
    double rate = (double)(load.ticks[last] - load.ticks[0]) * 1e3 /
                  (load.sent_ms[last] + load.waited_ms[last] - load.sent_ms[0]);
    /* First, since it takes the program to move a dead session's journal into the database. */
    int64_t replayed = replay(&load);
    size_t kept = count_kept(&load);
    struct extremes waits = report_answers(&load);
    printf("  %.1f ticks a second of %d; %lld missed; resident memory %.0f MB\n", rate, TICK_RATE,
           (long long)count_missed_ticks(&load), memory_mb);
    printf("  after the kill, %zu of those commands are in the database and %lld ticks replay\n",
           kept, (long long)replayed);
    bool met = verdict(rate >= TICK_RATE * 0.98, "the tick rate holds, within 2%");
    met &= verdict(waits.median < 100, "the median acknowledgement is under 100 ms");
    met &= verdict(kept == load.acknowledged, "every acknowledged command is kept");
    met &= verdict(replayed > load.ticks[last], "the session replays past the last of them");
    for (size_t i = 0; i < COUNT_OF(deaf); i++)
        close(deaf[i]);
    release(&load);
    return met;
}

int main(void) {
    folder = program_make_folder();
    bench_insist(atexit(kill_server) == 0, "out of memory");
    bool met = measure_subscribers();
    met &= measure_crowd();
    return met ? 0 : 1;
}
