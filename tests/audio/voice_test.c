/* Voices in a session: sounds, intensity, jumps and direction, with values worked out by hand. */
#include "runtime/sessions.h"
#include "support/take.h"

/* A breath takes 1 s whatever the intensity, so that each second has both halves. */
static const char setting[] = "duration: 30\n"
                              "sounds: {in: , out: , pant: , gasp: , strain: , oof: }\n"
                              "clips:\n"
                              "  hop: {length: 4, jump: 0.5, land: 3.5}\n"
                              "  heave: {length: 3, action: lift, events: {grip: 1}}\n"
                              "characters:\n"
                              "  plain: {voice: {}}\n"
                              "  boy:\n"
                              "    voice:\n"
                              "      rest: 1\n"
                              "      inhale: in\n"
                              "      exhale: out\n"
                              "      sets:\n"
                              "        - {engaged: active, exhale: strain}\n"
                              "        - {action: land, exhale: oof}\n"
                              "        - {action: lift, inhale: none, exhale: oof}\n"
                              "        - {emotion: frantic, inhale: gasp}\n"
                              "        - {intensity: 0.6, inhale: pant, exhale: pant}\n";

#define BOY "actors: {boy: {at: [0, 0], character: boy, speed: 1}}\n"
#define BREATHS                                                                                    \
    "WITH b AS (SELECT actor, at_ms / 1000 t, sound, params ->> 'phase' phase, "                   \
    "params ->> 'intensity' i, params ->> 'action' act, params ->> 'emotion' emotion, "            \
    "params ->> 'engaged' engaged FROM sounds WHERE kind = 'breath') "
/* The distinct values in each of those seconds. */
#define DURING(what, seconds)                                                                      \
    BREATHS "SELECT " what " FROM b WHERE CAST(t AS INT) IN (" seconds ") "                        \
            "GROUP BY CAST(t AS INT), " what " ORDER BY CAST(t AS INT), " what

static const struct rule rules[] = {
    {"an empty voice breathes silently, and each actor in its own time",
     "actors: {a: {at: [0, 0], character: plain, count: 2}}\n",
     {BREATHS "SELECT count(sound), count(DISTINCT actor), count(DISTINCT t) = count(*), max(i), "
              "count(*) BETWEEN 22 AND 42 FROM b",
      "0 2 1 0 1"}},
    {"intensity rises by a tenth a second to the gait's, and falls by a twentieth",
     BOY "script: [{route: boy, to: [33, 0], speed: 3.3}]\n",
     {BREATHS "SELECT count(*) > 50, max(abs(i - max(0, min(t / 10, 0.8, 0.8 - (t - 10) / 20)))) "
              "< 0.001 FROM b",
      "1 1", DURING("sound", "2, 9, 20"), "in; out; pant; in; out"}},
    {"a jump holds the breath, and the landing exhales",
     BOY "script: [{at: 2, play: {boy: hop}}]\n",
     {BREATHS "SELECT t, phase, sound FROM b WHERE t > 2.5 AND t <= 5.5", "5.5 exhale oof",
      BREATHS "SELECT phase FROM b WHERE t <= 2.5 ORDER BY t DESC LIMIT 1", "inhale"}},
    {"engagement beats action, which beats emotion, which beats intensity",
     BOY "script:\n"
         "  - {at: 1, voice: boy, intensity: 0.6}\n"
         "  - {at: 2, voice: boy, emotion: frantic}\n"
         "  - {at: 3, voice: boy, action: lift}\n"
         "  - {at: 4, voice: boy, engaged: active}\n"
         "  - {at: 5, voice: boy, engaged: none, action: none, emotion: none, intensity: none}\n",
     {DURING("sound", "0, 1, 2, 3, 4, 5"),
      "in; out; pant; gasp; pant; null; oof; null; strain; in; out"}},
    {"a clamp slides, and an emotion changes when the time is up",
     BOY "script:\n"
         "  - {at: 2, voice: boy, emotion: sad, intensity: {min: 0.8}, over: 4}\n"
         "  - {at: 10, voice: boy, intensity: none, over: 8}\n",
     {BREATHS "SELECT count(*), max(abs(i - max(0, min((t - 2) / 5, 0.8, (18 - t) / 10)))) < 0.001 "
              "FROM b",
      "60 1", DURING("emotion", "5, 6"), "null; sad"}},
    {"a step beats the smallest zone, which beats the one around it",
     BOY
     "zones:\n"
     "  den: {box: [[8, -1], [16, 1]], voice: {emotion: calm}}\n"
     "  woods: {box: [[2, -9], [20, 9]], voice: {emotion: frantic, engaged: passive, over: 2}}\n"
     "script:\n"
     "  - {route: boy, to: [29, 0]}\n"
     "  - {at: 10, voice: boy, emotion: sad, engaged: false, now: true}\n"
     "  - {at: 12, voice: boy, emotion: none, engaged: none, now: true}\n",
     {DURING("emotion", "3, 5, 9, 11, 13, 19, 21, 23"),
      "null; frantic; calm; sad; calm; frantic; frantic; null", DURING("engaged", "9, 11, 13, 23"),
      "passive; null; passive; null"}},
    {"a clip names the action, and its event's handler directs at that moment",
     BOY "script:\n"
         "  - {at: 2, play: {boy: heave}, events: {grip: [{voice: boy, engaged: active}]}}\n",
     {DURING("act", "1, 2, 5"), "idle; lift; idle", DURING("engaged", "2, 3"), "null; active",
      DURING("i", "20"), "0.9"}},
};

TEST_EACH(a_voice_keeps_each_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

/* Right feet fall every half second from 5.25 s to 19.75 s, then every 0.625 s from 20.3125 s. */
TEST_EACH(inhales_fall_on_the_right_foot_at_each_pace_whatever_the_tick_rate, 3) {
    static const int tick_rates[] = {1, 30, 240};
    const struct rule rule = {
        "breath locks, and locks again",
        scratch_printf("tick_rate: %d\nseed: %d\n"
                       "actors: {a: {at: [0, 0], character: plain}}\n"
                       "script:\n"
                       "  - {at: 5, route: a, to: [45, 0], speed: 3}\n"
                       "  - {at: 5, route: a, to: [90, 0], speed: 2.4}\n",
                       tick_rates[index], index),
        {BREATHS "SELECT count(*), max(abs(t - 5.25 - round((t - 5.25) / 0.5) * 0.5)) < 0.05 "
                 "FROM b WHERE phase = 'inhale' AND t BETWEEN 10 AND 20",
         "20 1",
         BREATHS "SELECT count(*), max(abs(t - 20.3125 - round((t - 20.3125) / 0.625) * 0.625)) "
                 "< 0.0625 FROM b WHERE phase = 'inhale' AND t BETWEEN 25 AND 30",
         "8 1"}};
    take_check_rule(setting, &rule);
}

TEST(a_rule_directs_a_voice_and_the_session_replays) {
    scratch_write("r.lua",
                  "function on_enter(actor, zone)\n"
                  "  command{voice = actor, emotion = zone, intensity = {0.7, 1}, now = true}\n"
                  "end\n");
    const char *path =
        scratch_write("s.yaml", scratch_printf("troupe: 1\nrules: r.lua\n%s" BOY
                                               "zones: {frantic: {box: [[2.5, -1], [9, 1]]}}\n"
                                               "script: [{route: boy, to: [8, 0]}]\n",
                                               setting));
    struct process run = TROUPE("run", path);
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(
        sessions_sql(BREATHS "SELECT group_concat(sound, ' ') FROM (SELECT sound FROM b "
                             "WHERE phase = 'inhale' AND CAST(t AS INT) IN (1, 3) ORDER BY t)"),
        "in gasp");
    struct process replay = TROUPE("replay", "1");
    REQUIRE_EXIT(replay, 0);
}

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"characters: {c: {voice: {inhale: sigh}}}", "unknown sound \"sigh\""},
    {"characters: {c: {voice: {rest: [5, 3]}}}", "the min of rest is above its max"},
    {"characters: {c: {voice: {quickest: 9}}}", "quickest is longer"},
    {"characters: {c: {voice: {sets: [{emotion: sad}]}}}", "needs \"inhale\" or \"exhale\""},
    {"characters: {c: {voice: {rhythm: {steps: 3}}}}", "steps must be even"},
    {"characters: {c: {voice: {rhythm: {from: jogg}}}}", "did you mean \"jog\""},
    {"zones: {z: {box: [[0, 0], [1, 1]], voice: {over: 1}}}", "to direct a voice, give"},
    {"zones: {z: {box: [[0, 0], [1, 1]], voice: {engaged: true}}}", "engaged must be"},
    {"zones: {z: {box: [[0, 0], [1, 1]], voice: {intensity: [1, 0]}}}", "above its max"},
    {"script: [{voice: a, emotion: sad}]", "a has no voice"},
};

TEST_EACH(a_mistake_is_refused_with_its_line, COUNT_OF(mistakes)) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    bytes_printf(&text, "troupe: 1\nactors: {a: {at: [0, 0]}}\n%s\n", mistakes[index].text);
    ck_assert_int_eq(content_restore_sources(&(struct source){"s.yaml", bytes_text(&text)}, 1,
                                             (struct span){0}, &content, &error),
                     STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "s.yaml:3:");
    REQUIRE_CONTAINS(error.message, mistakes[index].message);
    bytes_release(&text);
}
