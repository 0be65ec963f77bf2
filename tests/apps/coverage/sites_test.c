/* What counts as having run. Each line of these files says, after `#=` or `--=`, which sites it has
 * and how often each runs, as worked out by hand. "name:2/1" has two hits, of which one failed. */
#include "runtime/sessions.h"

static void require_file_as_noted(const char *name) {
    struct bytes expected = {0};
    const char *text = scratch_read(name);
    for (int line = 1; *text; line++, text += strcspn(text, "\n") + 1) {
        const char *whole = scratch_printf("%.*s", (int)strcspn(text, "\n"), text);
        const char *note = strstr(whole, "#= ") ? strstr(whole, "#= ") : strstr(whole, "-= ");
        if (note)
            bytes_printf(&expected, "%s%d %s", expected.size ? "\n" : "", line, note + 3);
    }
    const char *found = sessions_sql(
        scratch_printf("SELECT line || ' ' || group_concat(coalesce(name, kind) || ':' || hits || "
                       "iif(failures, '/' || failures, ''), '; ') FROM coverage WHERE file = '%s' "
                       "GROUP BY line ORDER BY line",
                       name));
    ck_assert_str_eq(found, bytes_text(&expected));
    bytes_release(&expected);
}

static void require_as_noted(const char *scenario) {
    scratch_write("s.yaml", scenario);
    struct process run = TROUPE("run", "s.yaml");
    REQUIRE_EXIT(run, 0);
    require_file_as_noted("s.yaml");
}

TEST(both_arms_of_an_if_count_even_with_no_else) {
    require_as_noted(
        "troupe: 1\n"
        "actors: {ann: {vars: {n: 1}}}\n"
        "interactions:\n"
        "  go:                                   #= go:2\n"
        "    steps:\n"
        "      - if: {var: ann.n, is: 1}         #= if:2; if true:1; if false:1\n"
        "        steps: [{ui: a}, {ui: b}]       #= ui:1; ui:1\n"
        "      - if: {var: ann.n, is: 5}         #= if:2; if true:0; if false:2\n"
        "        steps: {ui: c}                  #= ui:0\n"
        "        else: {set: ann, add: {n: 1}}   #= set:2\n"
        "      - wait: ann                       #= wait:0\n"
        "        for: 1\n"
        "        if: {var: ann.n, is: 9}         #= if true:0; if false:2\n"
        "  unused: {steps: [{ui: d}]}            #= unused:0; ui:0\n"
        "  empty: {}                             #= empty:1\n"
        "script:\n"
        "  - {at: 0, do: go}                     #= do:1\n"
        "  - {at: 1, do: go, if: {var: ann.n}}   #= do:1; if true:1; if false:0\n"
        "  - {at: 2, cancel: ann, if: {var: ann.n, is: 0}} #= cancel:0; if true:0; if false:1\n"
        "  - {at: 2, do: empty}                  #= do:1\n"
        "  - {at: 2, dump: why}                  #= dump:1\n"
        "  - {at: 9, ui: late}                   #= ui:0\n"
        "duration: 3\n");
}

TEST(a_loop_counts_its_later_laps_and_its_end) {
    require_as_noted(
        "troupe: 1\n"
        "duration: 10\n"
        "actors: {ann: {vars: {n: 0}}, bob: {}, cy: {}, di: {}}\n"
        "interactions:\n"
        "  go:                                   #= go:1\n"
        "    steps:\n"
        "      - {wait: bob, for: 0.1}           #= wait:1\n"
        "      - repeat: 4                       #= repeat:1; another lap:3; last lap:1\n"
        "        steps:\n"
        "          - {set: ann, add: {n: 1}}     #= set:4\n"
        "          - repeat: 2                   #= repeat:4; another lap:4; last lap:4\n"
        "            steps: [{wait: ann, for: 0.1}] #= wait:8\n"
        "      - until: {var: ann.n, is: 7}      #= until:1; another lap:2; until true:1\n"
        "        steps: [{set: ann, add: {n: 1}}, {wait: ann, for: 0.1}] #= set:3; wait:3\n"
        "      - until: {var: ann.n, is: 8}      #= until:1; another lap:0; until true:1\n"
        "        steps: [{set: ann, add: {n: 1}}] #= set:1\n"
        "      - until: {var: ann.n, is: 8}      #= until:1; another lap:0; until true:1\n"
        "        steps: [{wait: ann, for: 1}]    #= wait:0\n"
        "      - repeat: 3                       #= repeat:0; another lap:0; last lap:0\n"
        "        if: {var: ann.n, is: 0}         #= if true:0; if false:1\n"
        "        steps: [{wait: ann, for: 1}]    #= wait:0\n"
        "      - {repeat: 1, steps: [{ui: once}]} #= repeat:1; ui:1\n"
        "      - repeat: 2                       #= repeat:1\n"
        "        until: {var: ann.n, is: 0}      #= another lap:1; until true:0\n"
        "        steps: [{wait: ann, for: 0.1}]  #= wait:2\n"
        "      - {wait: ann, until: {var: ann.n}} #= wait:1; until false:0; until true:1\n"
        "script:\n"
        "  - {at: 0, do: go}                     #= do:1\n"
        "  - at: 0                               #= repeat:1\n"
        "    repeat: 99                          #= another lap:3; last lap:0\n"
        "    steps: [{wait: cy, for: 3}]         #= wait:4\n"
        "  - at: 0                               #= wait:1\n"
        "    wait: di\n"
        "    until: {var: ann.n, is: -1}         #= until false:3; until true:0\n"
        "    every: 1\n"
        "    for: 2.5\n");
}

TEST(an_event_counts_when_it_comes_and_not_when_it_is_planned) {
    require_as_noted(
        "troupe: 1\n"
        "clips: {lift: {length: 2, interruptible: true, events: {grab: 0.5, drop: 1.5}}}\n"
        "actors: {ann: {vars: {n: 0}}}\n"
        "interactions:\n"
        "  other: {steps: [{ui: x}]}             #= other:1; ui:1\n"
        "  go:                                   #= go:2\n"
        "    steps:\n"
        "      - play: {ann: lift}               #= play:2\n"
        "        events:\n"
        "          grab:                         #= event grab:2\n"
        "            - {set: ann, add: {n: 1}}   #= set:2\n"
        "            - {ui: again, if: {var: ann.n, is: 1}} #= ui:1; if true:1; if false:1\n"
        "          drop: [{ui: a}, {do: other}]  #= event drop:1; ui:1; do:1\n"
        "    on_cancel:                          #= on_cancel:1\n"
        "      - {ui: oh}                        #= ui:1\n"
        "script:\n"
        "  - {at: 0, do: go}                     #= do:1\n"
        "  - {at: 0.2, do: go}                   #= do:1\n"
        "  - {at: 1, cancel: ann}                #= cancel:1\n"
        "  - {at: 3, do: go}                     #= do:1\n");
}

TEST(each_way_of_starting_an_interaction_is_a_handler) {
    require_as_noted("troupe: 1\n"
                     "duration: 6\n"
                     "sounds: {bang: {noise: 20}, hush: {noise: 20}}\n"
                     "actors:\n"
                     "  ann:\n"
                     "    reacts: {bang: nod, hush: nod}      #= reacts bang:1; reacts hush:0\n"
                     "    sight: {range: 5}\n"
                     "    notices: {bob: nod, any: nod}       #= notices bob:1; notices any:0\n"
                     "  bob: {at: [0, 2]}\n"
                     "  cy:\n"
                     "    at: [50, 0]\n"
                     "    vars: {thirst: 1}\n"
                     "    needs: [thirst]\n"
                     "    does: rest                          #= does:1\n"
                     "  di: {at: [60, 0], count: 0, does: rest} #= does:0\n"
                     "objects:\n"
                     "  tap:\n"
                     "    at: [50, 1]\n"
                     "    offers:\n"
                     "      nod: {satisfies: {thirst: 5}}     #= offer nod:1\n"
                     "      rest: {satisfies: {thirst: 0.1}}  #= offer rest:0\n"
                     "zones:\n"
                     "  mat:\n"
                     "    box: [[-1, 3], [1, 9]]\n"
                     "    on_enter: nod                       #= on_enter:1\n"
                     "    on_leave: nod                       #= on_leave:0\n"
                     "interactions:\n"
                     "  nod: {roles: [me], steps: [{wait: me, for: 0.1}]} #= nod:4; wait:4\n"
                     "  rest: {roles: [me], steps: [{wait: me, for: 60}]} #= rest:1; wait:1\n"
                     "script:\n"
                     "  - {at: 1, sound: bang, from: bob}     #= sound:1\n"
                     "  - {at: 2, route: bob, to: [0, 4]}     #= route:1\n");
}

TEST(a_step_that_fails_has_been_reached) {
    require_as_noted(
        "troupe: 1\n"
        "actors: {ann: {}, bob: {}}\n"
        "objects: {cup: {}}\n"
        "interactions:\n"
        "  take:                                 #= take:2\n"
        "    roles: [me]\n"
        "    steps:\n"
        "      - {claim: cup}                    #= claim:2/1\n"
        "      - {wait: me, for: 1}              #= wait:1\n"
        "      - {remove: cup}                   #= remove:1\n"
        "script:\n"
        "  - {at: 0, do: take, with: {me: ann}}  #= do:1\n"
        "  - {at: 0, do: take, with: {me: bob}}  #= do:1\n"
        "  - {at: 2, route: bob, to: cup}        #= route:1/1\n"
        "  - {at: 2, wait: cup, until: {var: ann.n}} #= wait:1/1; until false:1; until true:0\n"
        "  - {at: 3, set: ann, vars: {n: 1}}     #= set:1\n");
}

TEST(anchors_groups_and_included_files_count_where_they_are_written) {
    scratch_write("lib/more.yaml", "interactions:\n"
                                   "  bow:                       #= bow:3\n"
                                   "    roles: [all]\n"
                                   "    groups: [all]\n"
                                   "    steps:\n"
                                   "      - {wait: all, for: 0.1} #= wait:6\n"
                                   "      - {ui: done}           #= ui:3\n");
    require_as_noted("troupe: 1\n"
                     "duration: 5\n"
                     "include: lib/more.yaml\n"
                     "objects: {a: {}, b: {}, c: {}}\n"
                     "interactions:\n"
                     "  first:                                     #= first:0\n"
                     "    steps: &shared\n"
                     "      - {do: bow, with: {all: [a]}}          #= do:1\n"
                     "  second: {steps: *shared}                   #= second:1\n"
                     "script:\n"
                     "  - {at: 0, do: second}                      #= do:1\n"
                     "  - {at: 1, do: bow, with: {all: [a, b]}}    #= do:1\n"
                     "  - {at: 2, do: bow, with: {all: [a, b, c]}} #= do:1\n");
    require_file_as_noted("lib/more.yaml");
}

static const char rules[] = "-- a comment\n"
                            "local limit = 2                          --= line:1\n"
                            "local pick = {                           --= line:1\n"
                            "  a = function() return 1 end, b = function() return 2 end "
                            "--= line:2; a:0; b:1\n"
                            "}\n"
                            "\n"
                            "local function unused(x)                 --= unused:0\n"
                            "  return x                               --= line:0\n"
                            "end\n"
                            "local function name(n) return 'n' .. n end --= name:1\n"
                            "function on_start()                      --= on_start:1\n"
                            "  timer(nil, 'a', 0.1)                   --= line:1\n"
                            "  timer(nil, name(pick.b()), 0.2)        --= line:1\n"
                            "end\n"
                            "function on_timer(_, which)              --= on_timer:2\n"
                            "  if #which >= limit then                --= line:2\n"
                            "    error('long')                        --= line:1/1\n"
                            "    print('after')                       --= line:0\n"
                            "  else\n"
                            "    do\n"
                            "      return                             --= line:1\n"
                            "    end\n"
                            "  end\n"
                            "end\n"
                            "function on_hear() end                   --= on_hear:0\n";

TEST_EACH(lua_counts_up_to_the_line_that_fails, 2) {
    scratch_write("r.lua", rules);
    scratch_write("s.yaml", scratch_printf("troupe: 1\nduration: 1\nrules: r.lua\non_error: %s\n",
                                           index ? "skip" : "fail"));
    struct process run = TROUPE("run", "s.yaml");
    REQUIRE_EXIT(run, index ? 0 : 1);
    require_file_as_noted("r.lua");
}
