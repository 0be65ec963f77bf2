// Runs troupe in a scratch folder, and opens the pages that it writes in headless Chromium.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const program = resolve(process.env.TROUPE ?? "build/troupe");

export const folder = mkdtempSync(join(tmpdir(), "troupe-viewer-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/**
 * Returns the command's output, and fails unless it exits with one of `statuses`.
 * @param {(string | number)[]} words
 */
export function troupe(words, statuses = [0]) {
  const env = { ...process.env, XDG_CACHE_HOME: folder };
  const run = spawnSync(program, words.map(String), { cwd: folder, env, encoding: "utf8", maxBuffer: 2 ** 28 });
  assert.ok(statuses.includes(run.status), `troupe ${words.join(" ")}: ${run.error ?? run.status} ${run.stderr}`);
  return run.stdout;
}

/** @param {(string | number)[]} words */
export const json = (...words) => JSON.parse(troupe([...words, "--json"]));

/** @param {string} query of the last session */
export const sql = (query) => json("sql", query, "--session", "last");

/** @param {string} recording */
export function view(recording = "last", statuses = [0]) {
  troupe(["view", recording, "-o", "page.html"], statuses);
  return pathToFileURL(join(folder, "page.html")).href;
}

export function launch() {
  const executablePath = process.env.CHROMIUM ??
    process.env.PATH.split(delimiter).map((path) => join(path, "chromium")).find(existsSync);
  assert.ok(executablePath, "put chromium on the PATH, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Waits until the page has drawn what was last asked of it.
 * @param {import("playwright-core").Page} page
 */
export function drawn(page) {
  return page.evaluate(async () => {
    for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
  });
}

/**
 * Opens a page for `use`, and fails if it logs an error, opens a dialog or asks for anything.
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(browser, url, use, options) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    const [asked] = request.url().split("#");
    if (asked !== url.split("#")[0] && !/^(data|blob):/.test(asked)) faults.push(`request: ${asked}`);
  });
  try {
    await page.goto(url);
    await page.waitForSelector("#clock:not(:empty)");
    await drawn(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** @typedef {import("playwright-core").Page} Page */

/** @param {Page} page */
export async function viewOf(page) {
  await drawn(page);
  const [x, z, scale] = (await page.getAttribute(".map-figures", "data-view")).split(" ").map(Number);
  return { x, z, scale };
}

/** @param {Page} page @param {number[]} point @returns {Promise<[number, number]>} */
export async function pixelOf(page, point) {
  const { x, z, scale } = await viewOf(page);
  const box = await page.locator(".map-figures").boundingBox();
  return [box.x + box.width / 2 + (point[0] - x) * scale, box.y + box.height / 2 + (point[2] - z) * scale];
}

/** @param {Page} page @param {number[]} point */
export async function tipAt(page, point) {
  await page.mouse.move(...(await pixelOf(page, point)));
  await drawn(page);
  return (await page.isVisible(".map-tip")) ? page.textContent(".map-tip") : null;
}
