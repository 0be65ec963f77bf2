-- The database of sessions, version 2. docs/sql.md describes every column.
--
-- `log_frames` and `levels` hold the recordings. All other rows are derived from them, except the
-- rows of `divergences`, which a replay adds. Times are in milliseconds and lengths in metres.
--
-- Every index begins with `session`, followed by a number that rises as the session runs, so
-- recording only appends to it. A table's second index is partial. SQLite then uses it for joins,
-- but never for a plain scan, whose row order it would change. `troupe delete` and `--session`
-- recognise tables by their `session` column.
--
-- This file is also the migration script, which src/store/schema.c reads. To change it:
-- * To add a column, put it last in its table, on one line, and make it nullable. End the line with
--   a comment that gives the version, like the one on `sessions.traceback`. If it has a DEFAULT,
--   that comes last, and old rows get it.
-- * To add a table, view or index, put the same comment on the statement's first line.
-- * Never change a line that has been released, except for its comma. When troupe opens a
--   database, it compares the tables and views with the lines of that database's version.
-- * Put nothing but a comment after the semicolon that ends a statement.
-- An upgrade runs everything that is marked with a later version than the database's, and every
-- statement that is not a CREATE.

PRAGMA application_id = 1414680400; -- "TROP"
PRAGMA user_version = 2;

CREATE TABLE sessions (
    session INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    label TEXT,
    scenario TEXT,
    content_hash TEXT NOT NULL,
    seed ANY NOT NULL, -- text from 2^63 up
    version TEXT,
    started_at TEXT,
    ticks INTEGER NOT NULL DEFAULT 0,
    hash TEXT,
    status TEXT NOT NULL DEFAULT 'running'
        CHECK (status IN ('running', 'complete', 'interrupted', 'failed')),
    error TEXT,
    tick_rate INTEGER NOT NULL,
    realtime INTEGER NOT NULL,
    ops INTEGER NOT NULL DEFAULT 0,
    parent TEXT,
    fork_tick INTEGER,
    error_tick INTEGER, -- since version 2
    error_file TEXT, -- since version 2
    error_line INTEGER, -- since version 2
    traceback TEXT, -- since version 2
    first_tick INTEGER DEFAULT 0 -- since version 2
) STRICT;

CREATE TABLE levels (
    level TEXT PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE log_frames (
    session INTEGER NOT NULL,
    position INTEGER NOT NULL,
    size INTEGER NOT NULL,
    level TEXT, -- where the bytes are, if not here
    bytes BLOB
) STRICT;
CREATE UNIQUE INDEX log_frames_key ON log_frames (session, position);

CREATE TABLE inputs (
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    origin TEXT,
    kind TEXT,
    command TEXT,
    line INTEGER,
    file TEXT
) STRICT;
CREATE INDEX inputs_key ON inputs (session, tick);

CREATE TABLE reloads ( -- since version 2
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    scenario TEXT,
    content_hash TEXT NOT NULL,
    level_changed INTEGER NOT NULL
) STRICT;
CREATE INDEX reloads_key ON reloads (session, tick); -- since version 2

CREATE TABLE adjustments ( -- since version 2
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    kind TEXT,
    entity TEXT,
    interaction INTEGER,
    text TEXT
) STRICT;
CREATE INDEX adjustments_key ON adjustments (session, tick); -- since version 2

CREATE TABLE rule_errors ( -- since version 2
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    hook TEXT,
    actor TEXT,
    error TEXT,
    file TEXT,
    line INTEGER,
    traceback TEXT
) STRICT;
CREATE INDEX rule_errors_key ON rule_errors (session, tick); -- since version 2

CREATE TABLE lives ( -- since version 2
    session INTEGER NOT NULL,
    life TEXT NOT NULL,
    name TEXT NOT NULL,
    like TEXT NOT NULL,
    first_tick INTEGER NOT NULL,
    born_ms REAL,
    removed_ms REAL,
    spawn_op INTEGER,
    remove_op INTEGER,
    first_op INTEGER NOT NULL,
    last_op INTEGER NOT NULL,
    last_interaction INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX lives_key ON lives (session, name, first_op); -- since version 2
CREATE INDEX lives_interaction_key ON lives (session, name, last_interaction) -- since version 2
    WHERE last_interaction IS NOT NULL;

CREATE TABLE interactions (
    session INTEGER NOT NULL,
    interaction INTEGER NOT NULL,
    name TEXT,
    actor TEXT,
    asked_ms REAL NOT NULL,
    start_ms REAL,
    end_ms REAL,
    outcome TEXT,
    failed_step INTEGER,
    reason TEXT,
    asked_by TEXT, -- since version 2
    asked_file TEXT, -- since version 2
    asked_line INTEGER, -- since version 2
    asked_hook TEXT, -- since version 2
    asked_in INTEGER, -- since version 2
    asked_op INTEGER, -- since version 2
    asked_input INTEGER -- since version 2
) STRICT;
CREATE UNIQUE INDEX interactions_key ON interactions (session, interaction);

CREATE TABLE cancellations ( -- since version 2
    session INTEGER NOT NULL,
    interaction INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    asked_by TEXT,
    asked_file TEXT,
    asked_line INTEGER,
    asked_hook TEXT,
    asked_in INTEGER,
    asked_op INTEGER,
    asked_input INTEGER
) STRICT;
CREATE INDEX cancellations_key ON cancellations (session, interaction); -- since version 2

CREATE TABLE failed_steps ( -- since version 2
    session INTEGER NOT NULL,
    interaction INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    step INTEGER,
    line INTEGER,
    file TEXT,
    outcome TEXT,
    reason TEXT,
    passed_over INTEGER NOT NULL
) STRICT;
CREATE INDEX failed_steps_key ON failed_steps (session, interaction); -- since version 2

CREATE TABLE queue_waits ( -- since version 2
    session INTEGER NOT NULL,
    ticket INTEGER NOT NULL,
    interaction INTEGER NOT NULL,
    entity TEXT,
    wants TEXT,
    join_ms REAL NOT NULL,
    leave_ms REAL,
    outcome TEXT,
    got TEXT,
    ahead INTEGER NOT NULL,
    holder INTEGER,
    line INTEGER,
    file TEXT
) STRICT;
CREATE INDEX queue_waits_key ON queue_waits (session, ticket); -- since version 2

CREATE TABLE choices (
    session INTEGER NOT NULL,
    interaction INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    actor TEXT,
    offer TEXT,
    entity TEXT,
    score REAL NOT NULL,
    distance_m REAL NOT NULL,
    verdict TEXT,
    terms TEXT NOT NULL
) STRICT;
CREATE INDEX choices_key ON choices (session, interaction);

CREATE TABLE ops (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    kind TEXT,
    actor TEXT,
    interaction INTEGER,
    cause INTEGER,
    sim_ms REAL NOT NULL,
    start_ms REAL,
    end_ms REAL,
    lag_ms REAL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    lag_cause TEXT,
    blocker INTEGER,
    blocked_on TEXT,
    line INTEGER,
    detail TEXT NOT NULL,
    file TEXT
) STRICT;
CREATE UNIQUE INDEX ops_key ON ops (session, op);
CREATE INDEX ops_interaction_key ON ops (session, interaction) WHERE interaction IS NOT NULL;
CREATE INDEX ops_cause_key ON ops (session, cause) WHERE cause IS NOT NULL;

CREATE TABLE op_channels (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    object TEXT NOT NULL,
    mask INTEGER NOT NULL,
    blocks_only INTEGER NOT NULL
) STRICT;
CREATE INDEX op_channels_key ON op_channels (session, op);

CREATE TABLE op_entities (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    entity TEXT NOT NULL,
    performs INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX op_entities_key ON op_entities (session, op, entity);

CREATE VIEW op_lives (session, op, entity, performs, life) AS -- since version 2
SELECT session, op, entity, performs,
    (SELECT life FROM lives l WHERE l.session = e.session AND name = entity AND first_op <= op
        ORDER BY first_op DESC LIMIT 1)
FROM op_entities e;

CREATE VIEW interaction_lives (session, interaction, life) AS -- since version 2
SELECT session, interaction,
    (SELECT iif(end_ms < born_ms, NULL, life) FROM lives l
        WHERE l.session = i.session AND l.name = actor AND last_interaction >= interaction
        ORDER BY last_interaction LIMIT 1)
FROM interactions i;

CREATE TABLE clips (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    controller INTEGER NOT NULL,
    actor TEXT,
    part TEXT,
    clip TEXT,
    sim_ms REAL NOT NULL,
    start_ms REAL,
    end_ms REAL,
    outcome TEXT
) STRICT;
CREATE UNIQUE INDEX clips_key ON clips (session, op, controller);

CREATE TABLE routes (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    actor TEXT,
    length_m REAL NOT NULL,
    points TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX routes_key ON routes (session, op);

CREATE TABLE link_crossings ( -- since version 2
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    actor TEXT,
    link TEXT NOT NULL,
    enter_ms REAL NOT NULL,
    leave_ms REAL NOT NULL,
    points TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX link_crossings_key ON link_crossings (session, op); -- since version 2

CREATE TABLE zone_visits (
    session INTEGER NOT NULL,
    entity TEXT,
    zone TEXT,
    enter_ms REAL NOT NULL,
    leave_ms REAL,
    op INTEGER NOT NULL
) STRICT;
CREATE INDEX zone_visits_key ON zone_visits (session, op);
CREATE INDEX zone_visits_open_key ON zone_visits (session, entity, zone) WHERE leave_ms IS NULL;

CREATE TABLE hearing (
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    op INTEGER,
    sound TEXT,
    source TEXT,
    listener TEXT,
    heard INTEGER NOT NULL,
    direct_m REAL NOT NULL,
    path_m REAL
) STRICT;
CREATE INDEX hearing_key ON hearing (session, tick);
CREATE INDEX hearing_op_key ON hearing (session, op) WHERE op IS NOT NULL;

CREATE TABLE sightings (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    watcher TEXT,
    target TEXT,
    start_ms REAL NOT NULL,
    end_ms REAL,
    distance_m REAL NOT NULL,
    angle REAL NOT NULL
) STRICT;
CREATE UNIQUE INDEX sightings_key ON sightings (session, op);

CREATE TABLE sounds (
    session INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    op INTEGER,
    actor TEXT,
    kind TEXT NOT NULL,
    sound TEXT,
    params TEXT NOT NULL
) STRICT;
CREATE INDEX sounds_key ON sounds (session, at_ms);
CREATE INDEX sounds_op_key ON sounds (session, op) WHERE op IS NOT NULL;

CREATE TABLE effect_states (
    session INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    actor TEXT,
    speed REAL,
    gait TEXT,
    action TEXT,
    airborne INTEGER NOT NULL,
    layer TEXT,
    material TEXT,
    zone TEXT,
    wetness REAL,
    impact REAL,
    steps INTEGER NOT NULL
) STRICT;
CREATE INDEX effect_states_key ON effect_states (session, actor, at_ms);

CREATE TABLE ambience (
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    source TEXT,
    sound TEXT,
    level REAL NOT NULL,
    at_ms REAL NOT NULL,
    volume REAL NOT NULL,
    fade_ms REAL NOT NULL,
    direction REAL,
    path_m REAL,
    doorways INTEGER NOT NULL
) STRICT;
CREATE INDEX ambience_key ON ambience (session, tick);

CREATE TABLE captions (
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    text TEXT,
    news TEXT,
    source TEXT,
    sound TEXT,
    side TEXT,
    door TEXT,
    level REAL,
    op INTEGER
) STRICT;
CREATE INDEX captions_key ON captions (session, tick);

CREATE TABLE muffling (
    session INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    op INTEGER,
    listener TEXT,
    source TEXT,
    sound TEXT,
    obstruction REAL,
    occlusion REAL,
    muffling REAL,
    direct_m REAL,
    path_m REAL,
    doorways INTEGER NOT NULL,
    direction REAL
) STRICT;
CREATE INDEX muffling_key ON muffling (session, at_ms);

CREATE TABLE spaces (
    session INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    listener TEXT,
    x REAL NOT NULL,
    y REAL NOT NULL,
    z REAL NOT NULL,
    direction REAL,
    delay_ms REAL,
    ceiling_m REAL,
    horizontal_m REAL,
    elevated_m REAL,
    outdoorness REAL,
    tail TEXT
) STRICT;
CREATE INDEX spaces_key ON spaces (session, at_ms);

CREATE TABLE drift (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    actor TEXT NOT NULL,
    at_ms REAL NOT NULL,
    lag_ms REAL NOT NULL
) STRICT;
CREATE UNIQUE INDEX drift_key ON drift (session, op, actor);

CREATE TABLE drift_episodes (
    session INTEGER NOT NULL,
    episode INTEGER NOT NULL,
    actor TEXT,
    start_ms REAL NOT NULL,
    end_ms REAL,
    peak_ms REAL NOT NULL,
    cause TEXT,
    blocked_on TEXT,
    recovered_by TEXT,
    persistent INTEGER NOT NULL,
    op INTEGER,
    blocker INTEGER,
    x REAL, -- since version 2
    y REAL, -- since version 2
    z REAL -- since version 2
) STRICT;
CREATE UNIQUE INDEX drift_episodes_key ON drift_episodes (session, episode);

CREATE TABLE divergences (
    session INTEGER NOT NULL,
    tick INTEGER NOT NULL,
    entity TEXT,
    field TEXT,
    recorded TEXT,
    replayed TEXT
) STRICT;

CREATE TABLE expectations (
    session INTEGER NOT NULL,
    name TEXT NOT NULL,
    passed INTEGER NOT NULL,
    value ANY,
    detail TEXT,
    at_ms REAL, -- since version 2
    kind TEXT DEFAULT 'expect' -- since version 2
) STRICT;
CREATE INDEX expectations_key ON expectations (session, kind); -- since version 2

CREATE VIEW desyncs (session, kind, at_ms, entity, summary) AS
SELECT session, 'drift', start_ms, actor,
    printf('fell %.0f ms behind', peak_ms)
    || CASE cause
        WHEN 'stall' THEN ' after a stall'
        WHEN 'branch' THEN ' waiting for a branch point'
        WHEN 'avoidance' THEN ' avoiding other walkers'
        WHEN 'partner' THEN ' waiting for a partner'
        WHEN 'channel' THEN ' blocked on ' || coalesce(blocked_on, 'a channel')
        ELSE '' END
    || iif(persistent, ' (persistent)', '')
    || iif(end_ms IS NULL OR recovered_by IS NULL, '; did not catch up',
        printf('; caught up in %.1f s', (end_ms - start_ms) / 1000))
    || CASE recovered_by
        WHEN 'route' THEN ' by walking faster'
        WHEN 'cut' THEN ' by cutting a clip short'
        WHEN 'scale' THEN ' by playing a clip faster'
        WHEN 'idle' THEN ' while idle'
        WHEN 'resync' THEN ' through a resync'
        ELSE '' END
FROM drift_episodes
UNION ALL
SELECT session, 'divergence', round(tick * 1000.0 / tick_rate, 3), entity,
    printf('%s was recorded as %s but replayed as %s at tick %d', field,
        coalesce(recorded, 'nothing'), coalesce(replayed, 'nothing'), tick)
FROM divergences JOIN sessions USING (session);

CREATE TABLE queue_dumps (
    session INTEGER NOT NULL,
    dump INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    reason TEXT,
    total INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX queue_dumps_key ON queue_dumps (session, dump);

CREATE TABLE queue_entries (
    session INTEGER NOT NULL,
    dump INTEGER NOT NULL,
    position INTEGER NOT NULL,
    op INTEGER,
    kind TEXT,
    channels TEXT NOT NULL,
    blocked_by INTEGER
) STRICT;
CREATE UNIQUE INDEX queue_entries_key ON queue_entries (session, dump, position);

CREATE TABLE overruled (
    session INTEGER NOT NULL,
    op INTEGER NOT NULL,
    by_op INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    entity TEXT,
    field TEXT
) STRICT;
CREATE INDEX overruled_key ON overruled (session, op);

CREATE TABLE overlaps ( -- since version 2
    session INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    op INTEGER NOT NULL,
    actor TEXT,
    other TEXT,
    x REAL NOT NULL,
    y REAL NOT NULL,
    z REAL NOT NULL
) STRICT;
CREATE INDEX overlaps_key ON overlaps (session, at_ms); -- since version 2

CREATE TABLE frames (
    session INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    gap_ms REAL
) STRICT;
CREATE INDEX frames_key ON frames (session, at_ms);

CREATE TABLE stalls (
    session INTEGER NOT NULL,
    thread TEXT NOT NULL,
    tick INTEGER NOT NULL,
    at_ms REAL NOT NULL,
    for_ms REAL NOT NULL
) STRICT;
CREATE INDEX stalls_key ON stalls (session, tick);

-- Sessions of the same files share a list of sites. Each has a JSON array with an item for each
-- site of the list: its hits, or [hits, failures]. SQLite may refuse json_extract in a view.
CREATE TABLE coverage_sites ( -- since version 2
    list INTEGER NOT NULL,
    site INTEGER NOT NULL,
    file TEXT,
    version TEXT NOT NULL,
    line INTEGER NOT NULL,
    col INTEGER,
    kind TEXT,
    name TEXT,
    within TEXT
) STRICT;
CREATE UNIQUE INDEX coverage_sites_key ON coverage_sites (list, site); -- since version 2

CREATE TABLE coverage_counts ( -- since version 2
    session INTEGER NOT NULL,
    list INTEGER NOT NULL,
    counts TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX coverage_counts_key ON coverage_counts (session, list); -- since version 2

CREATE VIEW coverage AS -- since version 2
SELECT c.session, s.file, s.version, s.line, s.col, s.kind, s.name, s.within,
    coalesce(j.atom, CAST(substr(j.value, 2) AS INTEGER)) AS hits,
    iif(j.atom IS NULL,
        CAST(substr(j.value, 3 + length(CAST(substr(j.value, 2) AS INTEGER))) AS INTEGER),
        0) AS failures
FROM coverage_counts c CROSS JOIN json_each(c.counts) j
    CROSS JOIN coverage_sites s ON s.list = c.list AND s.site = j.key;

-- Statistics for the query planner. Without them it assumes that `session = 1` selects about ten
-- rows, and it cannot use an index for a join that leaves out `session`. These figures say that
-- sessions are few and large. The planner then tries each session in turn (a skip-scan), or builds
-- an index of its own. Running ANALYZE replaces these figures with real ones.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 (tbl, idx, stat)
SELECT tbl_name, name,
    '400000 50000' || iif(name LIKE 'queue_entries%', ' 50 1', ' 1 1')
FROM sqlite_schema WHERE type = 'index' AND name LIKE '%_key' AND sql LIKE '%(session, %'
    AND name NOT IN (SELECT idx FROM sqlite_stat1 WHERE idx IS NOT NULL);
INSERT INTO sqlite_stat1 (tbl, idx, stat)
SELECT * FROM (VALUES ('sessions', NULL, '2'), ('divergences', NULL, '10'))
WHERE column1 NOT IN (SELECT tbl FROM sqlite_stat1);
ANALYZE sqlite_schema;
