// Points at the viewer's map where `troupe state` says that things are.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { drawn, folder, json, launch, pixelOf, sql, tipAt, troupe, view, viewOf, visit } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

// The renderer stalls, so that ann is shown well behind where the simulation has her.
const LATE = `troupe: 1
duration: 12
actors:
  ann: {at: [0, 0]}
  bob: {at: [4, 5]}
interactions:
  cross:
    roles: [who]
    steps:
      - {route: who, to: [14, 2]}
script:
  - {at: 1, do: cross, with: {who: ann}}
stalls: [{at: 0.5, for: 3, thread: render}]
`;

const browser = await launch();

await test("an actor is where it was rendered and its ghost where decided, through a zoom and a pan", async () => {
  writeFileSync(join(folder, "late.yaml"), LATE);
  troupe(["run", "late.yaml"]);
  const decided = json("state", "last", "--at", 4.5);
  const shown = json("state", "last", "--at", 4.5, "--rendered").entities.ann.at;
  assert.ok(decided.entities.ann.at[0] - shown[0] > 1);
  await visit(browser, `${view()}#t=${decided.at_ms / 1000}`, async (page) => {
    assert.equal(await tipAt(page, decided.entities.ann.at), "ann where the simulation has it");
    assert.equal(await tipAt(page, [10, 0, 5]), null);
    assert.equal(await tipAt(page, shown), "ann");

    const fitted = await viewOf(page);
    const [x, y] = await pixelOf(page, shown);
    await page.mouse.wheel(0, -200);
    await page.mouse.down();
    await page.mouse.move(x + 50, y + 30, { steps: 3 });
    await page.mouse.up();
    assert.ok((await viewOf(page)).scale > fitted.scale);
    const moved = await pixelOf(page, shown);
    assert.ok(Math.hypot(moved[0] - x - 50, moved[1] - y - 30) < 2);

    await page.mouse.click(...moved);
    await drawn(page);
    assert.equal(await page.textContent("#inspector h2"), "ann");
    await page.keyboard.press("0");
    assert.deepEqual(await viewOf(page), fitted);
  }, { deviceScaleFactor: 2 });
});

await test("the map follows the selection to another storey", async () => {
  troupe(["run", resolve("examples/townhouse.yaml")]);
  const climb = sql("SELECT actor, points, end_ms FROM routes JOIN ops USING (session, op, actor)")
    .map((route) => ({ ...route, points: JSON.parse(route.points) }))
    .find(({ points }) => Math.abs(points.at(-1)[1] - points[0][1]) > 2);
  await visit(browser, `${view()}#t=0`, async (page) => {
    const storey = async () => {
      await drawn(page);
      return parseFloat(await page.textContent(".map-storeys [aria-pressed=true]"));
    };
    await page.fill("#search", climb.actor);
    await page.keyboard.press("Enter");
    assert.ok(Math.abs((await storey()) - climb.points[0][1]) < 0.5);
    await page.fill("#scrub", String(Math.floor(climb.end_ms)));
    assert.ok(Math.abs((await storey()) - climb.points.at(-1)[1]) < 0.5);
  });
});

await browser.close();
