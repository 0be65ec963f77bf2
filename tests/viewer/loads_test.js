// The pages of loaded and reloaded sessions, against what the subcommands say of them.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { drawn, folder, json, launch, tipAt, troupe, view, visit } from "./browser.js";

/** @param {string} row below the door's @param {string} more */
const rooms = (row, more) => `troupe: 1
duration: 10
level:
  text: |
    #########
    #...#...#
    #...+...#
    ${row}
    #########
${more}
`;

const browser = await launch();

await test("a loaded session starts in mid-time, with the queue that it inherited", async () => {
  troupe(["run", resolve("examples/wrong-channel.yaml")]);
  troupe(["save", "last", "--tick", 299, "-o", "a.save"]);
  troupe(["run", "--load", "a.save"]);
  const { entries } = json("queue", "last", "--at", 10.5);
  await visit(browser, `${view()}#t=10.5&entity=emil`, async (page) => {
    assert.equal(await page.getAttribute("#scrub", "min"), "10000");
    const shown = await page.locator("#queue tbody tr td:first-child").allTextContents();
    assert.deepEqual(shown.sort(), entries.map(({ op }) => `op ${op}`).sort());
    const { op } = entries.find(({ kind, channels }) => kind === "barrier" && channels === "emil");
    assert.match(await page.textContent("#inspector"), new RegExp(`doingop ${op} `));
  });
});

await test("the map has the level and the doors that are in force at the cursor", async () => {
  writeFileSync(join(folder, "rooms.yaml"), rooms("#...#...#", "actors: {ann: {at: [1.5, 1.5]}}"));
  writeFileSync(join(folder, "edited.yaml"),
    rooms("#.......#", "actors: {ann: {at: [1.5, 1.5]}}\ndoors: {hatch: {at: [4.5, 2.5]}}"));
  troupe(["run", "rooms.yaml"]);
  troupe(["fork", "last", "--at", 5, "--scenario", "edited.yaml"]);
  await visit(browser, `${view()}#t=4`, async (page) => {
    /** The ground's colour at a point. @param {number} x @param {number} z */
    const colourAt = (x, z) => page.evaluate(([x, z]) => {
      const [middleX, middleZ, scale] = document.querySelector(".map-figures").dataset.view.split(" ").map(Number);
      const ground = document.querySelector(".map-ground");
      const pixel = [ground.width / 2 + (x - middleX) * scale, ground.height / 2 + (z - middleZ) * scale];
      return ground.getContext("2d").getImageData(...pixel, 1, 1).data.join();
    }, [x, z]);
    assert.equal(await colourAt(4.5, 3.5), await colourAt(4.5, 1.5));
    assert.equal(await tipAt(page, [4.5, 0, 2.5]), "door_1 shut");
    await page.fill("#scrub", "6000");
    await drawn(page);
    assert.equal(await colourAt(4.5, 3.5), await colourAt(2.5, 3.5));
    assert.notEqual(await colourAt(4.5, 3.5), await colourAt(4.5, 1.5));
    assert.equal(await tipAt(page, [4.5, 0, 2.5]), "hatch shut");
  });
});

await browser.close();
