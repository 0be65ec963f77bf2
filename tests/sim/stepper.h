/* A simulation with its script and rules but no renderer, which a test runs a tick at a time. */
#pragma once

#include "rules/rules.h"
#include "sim/sim.h"

struct stepper {
    struct sim_def def;
    struct rules *rules;
    struct sim *sim;
    struct bytes log;      /* the last tick's records */
    struct bytes snapshot; /* the last that stepper_save gave */
};

/* The content must outlive the stepper. */
struct stepper stepper_start(const struct content *content, uint64_t seed);
void stepper_release(struct stepper *stepper);
/* `command` is a client's, as JSON, or NULL. */
enum status stepper_try_tick(struct stepper *stepper, const char *command, struct error *error);
/* Runs until that many ticks are done. The test fails if one does. */
void stepper_run_to(struct stepper *stepper, int64_t ticks);
struct span stepper_save(struct stepper *stepper);
/* On failure, the stepper keeps the simulation that it had. */
enum status stepper_restore(struct stepper *stepper, struct span snapshot, struct error *error);

/* Loads one of examples/, by its path in that folder. */
struct content *stepper_load_example(const char *name);
/* Compiles one of random_scenario.h's: a crowded one for an even seed. */
struct content *stepper_load_random(uint64_t seed);
