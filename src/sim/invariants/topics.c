/* Keeps, for each topic, the checks that have read it. */
#include "base/hash.h"
#include "sim/invariants/monitor.h"

struct topic {
    uint64_t key;
    struct list readings;
    int64_t notified; /* the monitor's round then; its readers stay due until the next */
};

struct topic_reading {
    struct topic *topic;
    struct check *check;
    struct link in_topic;
};

uint64_t topic_of_entity(enum topic_kind kind, const char *entity, const char *var) {
    uint64_t key = hash_text(0, entity) + kind;
    return var ? hash_text(key, var) : key;
}

uint64_t topic_of_address(enum topic_kind kind, const void *address) {
    return hash_number(0, (uintptr_t)address) + kind;
}

static void begin_reading(struct monitor *monitor, struct topic_reading *reading, uint64_t key) {
    struct pool *pool = &monitor->sim->pool;
    reading->topic = map_get(&monitor->topics, key);
    if (!reading->topic) {
        reading->topic = POOL_NEW(pool, struct topic);
        reading->topic->key = key;
        map_put(pool, &monitor->topics, key, reading->topic);
    }
    list_append(&reading->topic->readings, &reading->in_topic);
}

static void end_reading(struct monitor *monitor, struct topic_reading *reading) {
    struct topic *topic = reading->topic;
    list_remove(&topic->readings, &reading->in_topic);
    if (topic->readings.first)
        return;
    map_put(&monitor->sim->pool, &monitor->topics, topic->key, NULL);
    pool_free(&monitor->sim->pool, topic);
}

static bool reads_the_same(const struct check *check, const uint64_t *keys, size_t count) {
    for (size_t i = 0; count == check->reading_count && i < count; i++)
        if (check->readings[i].topic->key != keys[i])
            return false;
    return count == check->reading_count;
}

void topics_subscribe(struct monitor *monitor, struct check *check, const uint64_t *keys,
                      size_t count) {
    struct pool *pool = &monitor->sim->pool;
    if (reads_the_same(check, keys, count))
        return;
    struct topic_reading *readings = count ? pool_alloc(pool, count, sizeof *readings) : NULL;
    for (size_t i = 0; i < count; i++) {
        readings[i].check = check;
        begin_reading(monitor, &readings[i], keys[i]);
    }
    for (size_t i = 0; i < check->reading_count; i++)
        end_reading(monitor, &check->readings[i]);
    pool_free(pool, check->readings);
    check->readings = readings;
    check->reading_count = count;
}

void topics_notify(struct monitor *monitor, uint64_t key) {
    struct topic *topic = map_get(&monitor->topics, key);
    if (!topic || topic->notified == monitor->round)
        return;
    topic->notified = monitor->round;
    LIST_EACH (reading, &topic->readings, struct topic_reading, in_topic) {
        check_hasten(monitor, reading->check, monitor->sim->now_us);
    }
}
