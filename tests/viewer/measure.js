// Times the page of ten minutes of 1,000 walkers. It judges nothing: see docs/viewer.md.
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder, launch, troupe, view, visit } from "./browser.js";

const FRAMES = 120;

const walkers = Array.from({ length: 1000 }, (_, i) => [`w${i}`, { at: [(i % 32) * 8, (i >> 5) * 8], does: "stroll" }]);
writeFileSync(join(folder, "walkers.yaml"), JSON.stringify({
  troupe: 1,
  duration: 600,
  actors: Object.fromEntries(walkers),
  interactions: { stroll: { roles: ["self"], steps: [{ route: "self", to: "random", within: 40 }] } },
}));
troupe(["run", "walkers.yaml"]);
const url = view();
console.log(`page: ${(statSync(join(folder, "page.html")).size / 1e6).toFixed(2)} MB`);

const browser = await launch();
await visit(browser, url, async (page) => {
  console.log(`open: ${Math.round(await page.evaluate(() => performance.now()))} ms`);
  const frames = await page.evaluate(async (count) => {
    const scrub = document.querySelector("#scrub");
    const times = [];
    for (let i = 1; i <= count; i++) {
      const start = performance.now();
      scrub.value = (scrub.max * i) / count;
      scrub.dispatchEvent(new Event("input"));
      await new Promise(requestAnimationFrame);
      times.push(performance.now() - start);
    }
    return times.sort((a, b) => a - b).map(Math.round);
  }, FRAMES);
  console.log(`a frame of scrubbing: median ${frames[FRAMES / 2]} ms, worst ${frames.at(-1)} ms`);
});
await browser.close();
