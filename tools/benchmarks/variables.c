/* Ten times as many variables: short-lived ones, ones that all stay, and ones that hold entities.
 */
#include "base/error.h"
#include "support/tenfold.h"

static const char churn[] = "function on_idle(a) timer(a, 't', 0) end\n"
                            "function on_timer(a)\n"
                            "  if a.vars.k then a.vars[a.vars.k] = nil end\n"
                            "  a.vars.k = 'q' .. now(); a.vars[a.vars.k] = 1\n"
                            "  timer(a, 't', 0)\n"
                            "end\n";

/* The names come in no order, and each is read back. */
static const char hoard[] = "function on_start() timer('a', 't', 0) end\n"
                            "function on_timer(a)\n"
                            "  for i = 1, 10 do\n"
                            "    local name = math.random(1000000) .. '_' .. now() .. i\n"
                            "    a.vars[name] = (a.vars[name] or 0) + 1\n"
                            "  end\n"
                            "  timer(a, 't', 0)\n"
                            "end\n";

static const char watch[] =
    "function on_idle(a)\n"
    "  local own = a.name:gsub('guard', 'thing')\n"
    "  command{set = a, vars = {own = {entity = own}, all = {entity = 'x'}}}\n"
    "  timer(own, 'go', 1 + math.random(60) / 30)\n"
    "end\n"
    "function on_timer(thing) command{remove = thing} end\n";

static const struct tenfold works[] = {
    {"short-lived, for N seconds", 50, "duration: $N\nactors: {a: {}}\n", churn, true},
    {"short-lived, on N entities", 5, "duration: 10\nactors: {a: {count: $N}}\n", churn, false},
    {"all kept on one entity, for N seconds", 8, "duration: $N\nactors: {a: {}}\n", hoard, false},
    {"N holders, whose entities are removed", 300,
     "duration: 5\nactors: {guard: {count: $N}}\nobjects: {thing: {count: $N}, x: {}}\n"
     "script: [{at: 4, remove: x}]\n",
     watch, false},
};

int main(void) {
    return tenfold_measure(works, COUNT_OF(works));
}
