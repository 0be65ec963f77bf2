/* Random bytes from the system, and protection from the host's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Fills `data` with up to 256 unpredictable bytes. They are for unique names, never for a decision.
 * Returns false, with errno set, on failure. */
bool system_entropy(void *data, size_t size);

/* Calls `work` with the calling thread in the "C" locale, and with floating point rounded to double
 * precision, so that it reads, computes and prints numbers alike in every host. `work` must return,
 * not longjmp out. Returns false, without calling `work`, if memory runs out. */
bool system_run_in_c_locale(void (*work)(void *context), void *context);
