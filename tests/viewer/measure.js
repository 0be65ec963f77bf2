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
  const opened = await page.evaluate(() => performance.now());
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const cpuMs = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "ProcessTime").value * 1000;
  };
  const cpuToOpen = await cpuMs();
  console.log(`open: ${Math.round(opened)} ms; CPU ${Math.round(cpuToOpen)} ms`);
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
  const cpu = Math.round((await cpuMs() - cpuToOpen) / FRAMES);
  console.log(`a frame of scrubbing: median ${frames[FRAMES / 2]} ms, worst ${frames.at(-1)} ms; CPU ${cpu} ms`);
});
await browser.close();
