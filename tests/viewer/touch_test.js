// Uses the page with fingers, on a screen the size of a phone's.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { drawn, json, launch, sql, troupe, view, visit } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/**
 * Moves each finger in a straight line.
 * @param {Page} page @param {[x: number, y: number, right: number, down: number][]} fingers
 */
async function touch(page, ...fingers) {
  const device = await page.context().newCDPSession(page);
  for (let step = 0; step <= 4; step++) {
    await device.send("Input.dispatchTouchEvent", {
      type: step ? "touchMove" : "touchStart",
      touchPoints: fingers.map(([x, y, right, down], id) => ({ id, x: x + (right * step) / 4, y: y + (down * step) / 4 })),
    });
  }
  await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await drawn(page);
}

/** @param {Page} page @param {string} selector */
async function boxOf(page, selector) {
  await page.locator(selector).evaluate((element) => element.scrollIntoView({ block: "nearest" }));
  await drawn(page);
  return page.locator(selector).boundingBox();
}

/** @param {number} value @param {number} wanted */
const near = (value, wanted) => assert.ok(Math.abs(value / wanted - 1) < 0.03, `${value} is not ${wanted}`);

troupe(["run", resolve("examples/wrong-channel.yaml")]);
const browser = await launch();

await test("a phone's first screen names the channel, and nothing lies beyond its side", () =>
  visit(browser, view(), async (page) => {
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), PHONE.viewport.width);
    assert.equal(await page.textContent("#name"), "wrong-channel.yaml");
    const headline = page.locator(".finding > a").first();
    assert.match(await headline.textContent(), /channel counter/);
    assert.ok((await headline.boundingBox()).y < PHONE.viewport.height / 2);
    assert.ok((await page.locator("#scrub").boundingBox()).width > 300);
  }, PHONE));

await test("a tap that wobbles selects on the map, and a pinch zooms it", () =>
  visit(browser, view(), async (page) => {
    const box = await boxOf(page, ".map-figures");
    const camera = async () => (await page.getAttribute(".map-figures", "data-view")).split(" ").map(Number);
    const [x, z, scale] = await camera();
    const { at } = json("state", "last", "--at", 27).entities.waiter;
    const middle = [box.x + box.width / 2, box.y + box.height / 2];
    await touch(page, [middle[0] + (at[0] - x) * scale, middle[1] + (at[2] - z) * scale, 6, 3]);
    assert.equal(await page.textContent("#inspector h2"), "waiter");
    await touch(page, [middle[0] - 40, middle[1], -40, 0], [middle[0] + 40, middle[1], 40, 0]);
    near((await camera())[2], 2 * scale);
    assert.equal(await page.textContent("#inspector h2"), "waiter");
  }, PHONE));

await test("fingers pinch, drag, tap and scrub the timeline", () =>
  visit(browser, `${view()}#t=0`, async (page) => {
    await boxOf(page, "#timeline");
    const ruler = await boxOf(page, ".timeline-ruler");
    const y = (await boxOf(page, '.timeline-names [title="emil"]')).y + 28;
    const shown = async () => {
      const { fromMs, toMs } = await page.locator(".timeline-ruler").evaluate((e) => ({ ...e.dataset }));
      return { from: Number(fromMs), msPerPx: (toMs - fromMs) / ruler.width };
    };
    const middle = ruler.x + ruler.width / 2;
    const whole = await shown();
    await touch(page, [middle - 40, y, -40, 0], [middle + 40, y, 40, 0]);
    const closer = await shown();
    near(closer.msPerPx, whole.msPerPx / 2);
    await touch(page, [middle, y, 80, 0]);
    const { from, msPerPx } = await shown();
    near(closer.from - from, 80 * msPerPx);

    const [{ op, start_ms }] = sql("SELECT op, start_ms FROM ops WHERE actor = 'emil' AND start_ms > 8000 ORDER BY op");
    await touch(page, [ruler.x + (start_ms + 1500 - from) / msPerPx, y, 6, 3]);
    assert.match(await page.textContent("#inspector h2"), new RegExp(`^op ${op}:`));
    await touch(page, [ruler.x + 20, ruler.y + 10, 120, 0]);
    near(Number(await page.inputValue("#scrub")), from + 140 * msPerPx);
  }, PHONE));

await browser.close();
