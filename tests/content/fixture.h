/* Scenarios for tests, and compiled steps as short text to compare. */
#pragma once

#include "content/content.h"
#include "support/scratch.h"
#include "support/test.h"

/* Each compiles `text` as the file "s.yaml". */
struct content *fixture_content(const char *text);
/* The text must be refused as bad input. */
const char *fixture_refusal(const char *text);
/* With a small cast and some clips before it. `rest` begins on line 2. */
const char *fixture_with_cast(const char *rest);

/* As "route(a) 2x(a,b)[sound(a,b)]": each step with its lanes. "-" is the lane of nobody. */
const char *fixture_describe(const struct program *program, struct block block);
