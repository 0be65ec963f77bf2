// Points at the timeline where SQL says that things are, and checks what the page then shows.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { drawn, launch, sql, troupe, view, visit } from "./browser.js";

/** From the top of a lane to the middle of each of its rows, in CSS pixels. */
const DECIDED = 8;
const PLAYED = 28;

/** @typedef {import("playwright-core").Page} Page */

/** @type {(page: Page) => Promise<{ from: number, to: number }>} */
async function spanShown(page) {
  const { fromMs, toMs } = await page
    .locator(".timeline-ruler")
    .evaluate((e) => ({ ...e.dataset }));
  return { from: Number(fromMs), to: Number(toMs) };
}

/** @type {(page: Page, ms: number) => Promise<number>} */
async function xOf(page, ms) {
  const { from, to } = await spanShown(page);
  const { x, width } = await page.locator(".timeline-ruler").boundingBox();
  return x + (width * (ms - from)) / (to - from);
}

/** @type {(page: Page, lane: string, row: number, ms: number) => Promise<void>} */
async function click(page, lane, row, ms) {
  const { y } = await page.locator(`.timeline-names [title="${lane}"]`).boundingBox();
  await page.mouse.click(await xOf(page, ms), y + row);
  await drawn(page);
}

/** @type {(page: Page, op: number) => Promise<void>} */
async function assertSelected(page, op) {
  const named = new RegExp(`^op ${op}:`);
  assert.match(await page.locator("#inspector h2").innerText(), named);
  assert.match(await page.locator(".timeline-tip :first-child").innerText(), named);
}

test("the timeline has each operation where SQL has it", async (t) => {
  troupe(["run", resolve("examples/wrong-channel.yaml")]);
  const late = sql(`SELECT op, actor, sim_ms, start_ms FROM ops
    WHERE lag_ms >= 3000 AND start_ms < 15000 ORDER BY op`);
  assert.ok(late.length >= 3);
  const browser = await launch();
  t.after(() => browser.close());

  /** @param {Page} page */
  async function use(page) {
    assert.match(
      await page.locator(".timeline-names button").first().innerText(),
      /counter.*at fault/s,
    );
    await page.getByLabel("Show the whole session").click();
    const whole = await spanShown(page);
    for (const { op, actor, start_ms } of late) {
      await click(page, actor, PLAYED, start_ms + 1000);
      await assertSelected(page, op);
    }
    for (const { op, actor, sim_ms } of late) {
      await click(page, actor, DECIDED, sim_ms + 1000);
      await assertSelected(page, op);
    }

    const ruler = await page.locator(".timeline-ruler").boundingBox();
    await page.mouse.click(await xOf(page, 7500), ruler.y + 10);
    await drawn(page);
    const cursor = Number(await page.locator("#scrub").inputValue());
    assert.ok(Math.abs(cursor - 7500) <= (whole.to - whole.from) / ruler.width + 1, `${cursor}`);

    await page.keyboard.press("+");
    await drawn(page);
    const closer = await spanShown(page);
    assert.ok(closer.to - closer.from < 0.7 * (whole.to - whole.from));
    for (const { op, start_ms } of late) {
      await click(page, "counter", PLAYED, start_ms + 1000);
      await assertSelected(page, op);
    }

    await page.locator('.timeline-names [title="emil"]').click();
    await drawn(page);
    assert.match(await page.locator("#inspector h2").innerText(), /emil/);

    // His episode ends with the session, which is no recovery.
    const [{ peak_ms }] = sql("SELECT peak_ms FROM drift_episodes WHERE actor = 'emil'");
    await page.keyboard.press("End");
    await drawn(page);
    const note = await page.locator('.timeline-names [title="emil"] small').innerText();
    assert.ok(1000 * Number(/^([\d.]+) s behind/.exec(note)?.[1]) >= peak_ms, note);
  }
  await visit(browser, view(), use, { deviceScaleFactor: 1.5 });
});
