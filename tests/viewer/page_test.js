// Uses the viewer's page as a reader would, and compares what it displays with what troupe's
// other commands say. Run by `tools/check viewer`, from the top of the tree.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { drawn, folder, json, launch, sql, troupe, view, visit } from "./browser.js";

const browser = await launch();
const running = [];

/**
 * Adds a test, which the browser must outlast.
 * @type {(name: string, body: () => Promise<void>) => void}
 */
const check = (name, body) => void running.push(test(name, body));

const WALK = `troupe: 1
duration: 12
actors:
  ann: {at: [0, 0], vars: {coins: 1}}
  bob: {at: [10, 4], speed: 1.5}
interactions:
  fetch:
    roles: [who]
    steps:
      - {route: who, to: [5, 2]}
      - {set: who, vars: {coins: 7}}
script:
  - {at: 0, do: fetch, with: {who: ann}}
  - {at: 1, do: fetch, with: {who: bob}}
`;

/** @type {(name: string, content: string | Uint8Array) => string} */
function save(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

/** @param {string} scenario */
function record(scenario) {
  troupe(["run", scenario]);
  return view();
}

const wrongChannel = () => record(resolve("examples/wrong-channel.yaml"));

/** @typedef {import("playwright-core").Page} Page */

/** @type {(page: Page, selector: string) => Promise<string>} */
async function text(page, selector) {
  await drawn(page);
  return page.textContent(selector);
}

/** @type {(page: Page, selector: string) => Promise<string[][]>} */
async function rows(page, selector) {
  await drawn(page);
  return page.$$eval(`${selector} tbody tr`, (found) => found.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** The inspector's labels and values. @param {Page} page */
async function inspected(page) {
  await drawn(page);
  const pairs = await page.$$eval("#inspector dt", (terms) => terms.map((term) => [term.textContent, term.nextSibling.textContent]));
  return Object.fromEntries(pairs);
}

/** @type {(page: Page, typed: string) => Promise<void>} */
async function search(page, typed) {
  await page.fill("#search", typed);
  await page.keyboard.press("Enter");
}

/** @type {(page: Page, ms: number) => Promise<void>} */
const scrub = (page, ms) => page.fill("#scrub", String(ms));

/** The first "M:SS.mmm" in a text, in milliseconds. @param {string} shown */
function msOf(shown) {
  const [, minutes, seconds] = /(\d+):(\d\d\.\d+)/.exec(shown);
  return Math.round(minutes * 60000 + seconds * 1000);
}

check("the first screen names the channel at fault, even in a small window", async () => {
  const url = wrongChannel();
  const [{ blocked_on }] = sql("SELECT blocked_on FROM drift_episodes ORDER BY peak_ms DESC");
  const [finding] = json("why", "last").findings;
  await visit(browser, url, async (page) => {
    const channel = page.locator(".finding.open dl .fault");
    assert.equal(await channel.textContent(), blocked_on);
    const box = await channel.boundingBox();
    assert.ok(box.y + box.height < 250 && box.x + box.width < 1024);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 1024);
    const explanation = await text(page, ".finding.open");
    for (const said of [finding.headline, ...finding.notes.map((note) => note.text.replaceAll("`", ""))]) {
      assert.ok(explanation.includes(said), said);
    }
    assert.match(await text(page, "#inspector h2"), new RegExp(`^op ${finding.op}:`));
  }, { viewport: { width: 1024, height: 700 } });
});

check("operations agree with SQL, and their links lead to blockers and back", async () => {
  const url = wrongChannel();
  const ops = sql("SELECT * FROM ops WHERE start_ms IS NOT NULL ORDER BY op LIMIT 10");
  const channels = sql("SELECT op, object FROM op_channels");
  assert.equal(ops.length, 10);
  await visit(browser, url, async (page) => {
    for (const op of ops) {
      await search(page, `#${op.op}`);
      const facts = await inspected(page);
      assert.equal(msOf(facts.decided), Math.round(op.sim_ms));
      assert.equal(msOf(facts.played), Math.round(op.start_ms));
      assert.equal(facts.actor, op.actor);
      assert.equal("lag" in facts, op.lag_ms > 0);
      assert.deepEqual(
        (await rows(page, ".channels")).map(([object]) => object.split(" ")[0]).sort(),
        channels.filter((row) => row.op === op.op).map((row) => row.object).sort());
    }
    await search(page, "op 2");
    assert.match((await inspected(page)).written, /wrong-channel.yaml:29- play: \{cook: chop\}$/);
    await page.click("#inspector dt:text-is('blocker') + dd a");
    assert.equal(await text(page, "#inspector h2"), "op 1: rosa plays chop");
    await page.goBack();
    assert.equal(await text(page, "#inspector h2"), "op 2: emil plays chop");
  });
});

check("a finding leads back to its moment, and an entity says what it is doing", async () => {
  const url = wrongChannel();
  const [{ op, start_ms }] = sql("SELECT op, start_ms FROM ops WHERE op = " + json("why", "last").findings[0].op);
  const [playing] = sql("SELECT op FROM ops WHERE actor = 'rosa' AND 20000 BETWEEN start_ms AND end_ms");
  await visit(browser, `${url}#t=20&entity=rosa`, async (page) => {
    assert.equal((await inspected(page)).doing, `op ${playing.op} rosa plays chop`);
    await page.click(".finding > a");
    assert.equal(msOf(await text(page, "#clock")), Math.round(start_ms));
    assert.equal(await text(page, "#inspector h2"), `op ${op}: emil plays chop`);
  });
});

check("the queue agrees with troupe queue wherever it is scrubbed to", async () => {
  await visit(browser, wrongChannel(), async (page) => {
    for (const ms of [500, 22250, 10000, 4100]) {
      await scrub(page, ms);
      const wanted = json("queue", "last", "--at", ms / 1000).entries.map(({ op, kind, channels, blocked_by }) =>
        [`op ${op}`, kind, channels, blocked_by === null ? "" : `op ${blocked_by}`]);
      assert.ok(wanted.length > 0);
      assert.deepEqual((await rows(page, "#queue")).sort(), wanted.sort());
    }
  });
});

check("an entity's state agrees with troupe state", async () => {
  await visit(browser, record(save("walk.yaml", WALK)), async (page) => {
    for (const name of ["ann", "bob"]) {
      await search(page, name.toUpperCase());
      for (const seconds of [0.5, 2, 9]) {
        const state = json("state", "last", "--at", seconds);
        const { at, vars } = state.entities[name];
        await scrub(page, Math.round(state.at_ms));
        const decided = Object.fromEntries((await rows(page, ".state")).map(([field, , value]) => [field.split(" ")[0], value]));
        decided.at.split(", ").forEach((value, axis) => assert.ok(Math.abs(value - at[axis]) < 0.01, `${decided.at} is not ${at}`));
        assert.equal(decided["vars.coins"], vars.coins?.toString());
      }
    }
  });
});

check("clicks on the map and the timeline select what is there", async () => {
  const url = record(save("walk.yaml", WALK));
  const [{ op, start_ms, end_ms }] = sql("SELECT * FROM ops WHERE actor = 'ann' AND kind = 'route'");
  const [x, , z] = json("state", "last", "--at", 0.5).entities.bob.at;
  await visit(browser, `${url}#t=0.5`, async (page) => {
    const map = page.locator(".map-figures");
    const [midX, midZ, scale] = (await map.getAttribute("data-view")).split(" ").map(Number);
    const { width, height } = await map.boundingBox();
    await map.click({ position: { x: width / 2 + (x - midX) * scale, y: height / 2 + (z - midZ) * scale } });
    assert.equal(await text(page, "#inspector h2"), "bob");

    const { fromMs, toMs } = await page.$eval(".timeline-ruler", (ruler) => ({ ...ruler.dataset }));
    const lanes = await page.locator(".timeline-lanes").boundingBox();
    const lane = await page.locator(".timeline-names button[title=ann]").boundingBox();
    const share = ((start_ms + end_ms) / 2 - fromMs) / (toMs - fromMs);
    await page.mouse.click(lanes.x + share * lanes.width, lane.y + lane.height / 2);
    assert.match(await text(page, "#inspector h2"), new RegExp(`^op ${op}: ann`));
  });
});

check("keys step and play, and the address restores the view", async () => {
  await visit(browser, `${record(save("walk.yaml", WALK))}#t=2&entity=bob`, async (page) => {
    for (const key of [".", ".", ".", ".", ",", "ArrowRight"]) await page.keyboard.press(key);
    assert.equal(await text(page, "#clock"), "0:03.100");
    assert.equal(await text(page, "#tick"), "tick 93");
    await page.waitForFunction(() => location.hash.startsWith("#t=3.1&entity=bob"));
    await page.reload();
    await page.waitForSelector("#clock:text-is('0:03.100')");
    assert.equal(await text(page, "#inspector h2"), "bob");

    for (const key of ["]", "]", "]", "]", " "]) await page.keyboard.press(key);
    await page.waitForSelector("#clock:text-is('0:12.000')");
    assert.equal(await text(page, "#play"), "Play");
    assert.equal(await page.inputValue("#speed"), "16");
    await page.keyboard.press("?");
    assert.ok(await page.isVisible("#keys"));
  });
});

check("the address keeps a storey other than the selection's", async () => {
  const url = view(resolve("replays/townhouse.trp"));
  const [name] = Object.keys(json("state", resolve("replays/townhouse.trp"), "--at", 0).entities);
  for (const storey of [0, 1]) {
    await visit(browser, `${url}#t=0&entity=${name}&storey=${storey}`, async (page) => {
      await page.keyboard.press(".");
      await page.waitForFunction(() => location.hash.startsWith("#t=0.03"));
      assert.ok((await page.evaluate(() => location.hash)).endsWith(`storey=${storey}`));
    });
  }
});

check("an address that names nothing in the session is harmless", async () => {
  await visit(browser, `${wrongChannel()}#t=1e9&op=99999&entity=%E0%A4&storey=-4`, async (page) => {
    assert.equal(await text(page, "#clock"), "0:30.000");
    assert.equal(await page.locator("#inspector h2").count(), 0);
  });
});

check("the theme follows the system until it is switched", async () => {
  await visit(browser, wrongChannel(), async (page) => {
    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));
    assert.ok(await red() < 64);
    await page.click("#theme");
    assert.ok(await red() > 192);
  }, { colorScheme: "dark" });
});

check("names, labels and ui text stay text", async () => {
  const names = ["</script><img src=x onerror=alert(1)>", "a&b=\"c\" 'é' <!--scripts-->", "__proto__"];
  const said = "</title></script><script>alert(2)</script><!-- &amp; \u2028 \\";
  const scenario = {
    troupe: 1,
    duration: 2,
    actors: Object.fromEntries(names.map((name, i) => [name, { at: [i, 0] }])),
    interactions: { say: { roles: ["who"], steps: [{ ui: said, from: "who" }] } },
    script: [{ at: 0, do: "say", with: { who: names[0] } }],
  };
  troupe(["run", save("odd.yaml", JSON.stringify(scenario).replace("\u2028", "\\u2028")), "--label", names[0]]);
  const [{ op }] = sql("SELECT op FROM ops WHERE kind = 'ui'");
  await visit(browser, view(), async (page) => {
    assert.equal(await text(page, "#name"), names[0]);
    await search(page, `#${op}`);
    assert.ok((await rows(page, ".payload")).some(([, value]) => value === said));
    await page.click("#inspector dt:text-is('actor') + dd a");
    assert.equal(await text(page, "#inspector h2"), names[0]);
    for (const name of names) {
      await search(page, name);
      await page.waitForFunction((wanted) => new URLSearchParams(location.hash.slice(1)).get("entity") === wanted, name);
      assert.equal(await text(page, "#inspector h2"), name);
    }
    assert.equal(await page.locator("img").count(), 0);
  });
});

check("a truncated recording shows what it has, and says so", async () => {
  const whole = readFileSync("replays/plaza.trp");
  const url = view(save("cut.trp", whole.subarray(0, Math.floor(whole.length * 0.7))), [3]);
  await visit(browser, url, async (page) => {
    assert.match(await text(page, "#notices"), /truncated|cut short/);
    await page.keyboard.press("End");
    assert.ok(msOf(await text(page, "#clock")) > 0);
    await search(page, "#1");
    assert.match(await text(page, "#inspector h2"), /^op 1:/);
  });
});

check("a divergence shows recorded beside replayed", async () => {
  troupe(["run", save("walk.yaml", WALK)]);
  troupe(["replay", "last", "--scenario", save("edited.yaml", WALK.replace("1.5", "2.5"))], [1]);
  const wanted = sql("SELECT entity || ' ' || field AS field, recorded, replayed FROM divergences");
  assert.ok(wanted.length > 0);
  await visit(browser, view(), async (page) => {
    assert.ok(await page.isVisible(".divergence"));
    assert.deepEqual((await rows(page, ".divergence")).sort(),
      wanted.map((row) => Object.values(row).map((value) => String(value ?? "absent"))).sort());
  });
});

for (const file of readdirSync("replays").filter((name) => name.endsWith(".trp"))) {
  check(`${file} can be scrubbed from end to end, and its findings visited`, async () => {
    const recording = resolve("replays", file);
    const { findings } = json("why", recording, "--limit", 100);
    await visit(browser, view(recording), async (page) => {
      assert.equal(await page.locator(".finding").count(), findings.length);
      for (const { headline } of findings) {
        assert.ok((await text(page, ".finding.open")).includes(headline));
        if (findings.length > 1) await page.click("#pager button:last-child");
      }
      await search(page, "");
      const start = Math.ceil(Number(await page.getAttribute("#scrub", "min")));
      const end = Number(await page.getAttribute("#scrub", "max"));
      for (let step = 0; step <= 8; step++) {
        const ms = start + Math.floor(((end - start) * step) / 8);
        await scrub(page, ms);
        assert.equal(msOf(await text(page, "#clock")), ms);
      }
    });
  });
}

await Promise.all(running);
await browser.close();
