// Uses shared pages in Chromium, as a reader would. HITSCOPE is the program, and SHOTS a folder for screenshots.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, afterEach, test } from "node:test";
import { chromium } from "playwright-core";

const ROMS = resolve(import.meta.dirname, "../../roms-test");
const GAME = join(ROMS, "cartridge/edges.nes");
const TITLE = `</title><script>document.title="run"</script> & "so on"`;
const folder = mkdtempSync(join(tmpdir(), "hitscope-page-"));
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
// A page that is left open goes on playing.
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function hitscope(...words) {
  const env = { ...process.env, XDG_DATA_HOME: folder };
  execFileSync(resolve(process.env.HITSCOPE), words, { cwd: folder, env, stdio: "pipe" });
}

function desktopRam(...play) {
  hitscope("run", ...play, "--dump-ram", "ram.bin");
  return [...readFileSync(join(folder, "ram.bin")).subarray(0, 0x800)];
}

async function open(name, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  page.on("request", (request) => assert.match(request.url(), /^(file|data|blob):/));
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(`file://${folder}/${name}`);
  await page.waitForFunction(() => window.hitscope);
  return page;
}

async function shoot(page, name) {
  if (process.env.SHOTS) await page.screenshot({ path: join(process.env.SHOTS, name), fullPage: true });
}

async function showsFrame(page, frame) {
  await page.waitForFunction((wanted) => document.querySelector("#position").valueAsNumber === wanted, frame);
}

async function ramAtEnd(page) {
  const last = await page.locator("#position").getAttribute("max");
  await page.locator("#position").fill(last);
  await page.getByText(`Frame ${last}`, { exact: true }).waitFor();
  return page.evaluate(() => window.hitscope.ram());
}

const rows = Array.from({ length: 400 }, (_, frame) => `|0|${frame < 60 ? "." : "R"}.......|........||\n`);
writeFileSync(join(folder, "walk.fm2"), `version 3\nport0 1\nport1 1\nport2 0\n${rows.join("")}`);
hitscope("share", "-o", "lab.html");
hitscope("share", GAME, "--movie", "walk.fm2", "--title", TITLE, "-o", "game.html");

test("the lab's page is small, and ends in the desktop's RAM", async () => {
  assert.ok(statSync(join(folder, "lab.html")).size < 2_000_000);
  assert.deepEqual(await ramAtEnd(await open("lab.html")), desktopRam());
});

test("a link opens at its frame, and the keys step and measure", async () => {
  const page = await open("lab.html#frame=390");
  await showsFrame(page, 390);
  await page.keyboard.press(".");
  await showsFrame(page, 391);
  await page.keyboard.press("m");
  assert.match(await page.locator("#measures").innerText(), /\d+×\d+/);
  await page.locator("#harms button").first().click();
  await shoot(page, "desktop.png");
  assert.match(await page.locator("#harms").innerText(), /frame \d+/i);
});

test("without the ROM it shows a still, refuses another game, and then replays", async () => {
  const page = await open("game.html");
  assert.equal(await page.title(), TITLE);
  assert.ok(await page.locator("#still").isVisible());
  await shoot(page, "asking.png");
  await page.locator("#file").setInputFiles(join(ROMS, "cartridge/point.nes"));
  await page.locator("#problem").waitFor();
  assert.ok(await page.locator("#still").isVisible());
  await page.locator("#file").setInputFiles(GAME);
  await page.locator("#picture").waitFor();
  assert.deepEqual(await ramAtEnd(page), desktopRam(GAME, "--movie", "walk.fm2"));
});

test("the site takes another game with its movie", async () => {
  const page = await open("lab.html");
  await page.locator("#file").setInputFiles([join(folder, "walk.fm2"), GAME]);
  await page.waitForFunction(() => document.querySelector("#position").max === "398");
  assert.deepEqual(await ramAtEnd(page), desktopRam(GAME, "--movie", "walk.fm2"));
});

test("on a phone nothing is too wide, and the reader can take over and give back", async () => {
  const page = await open("lab.html#frame=200", { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true });
  await showsFrame(page, 200);
  await page.locator("#take-over").tap();
  await page.keyboard.down("ArrowUp");
  await page.waitForFunction(() => document.querySelector("#position").valueAsNumber > 230);
  await page.keyboard.up("ArrowUp");
  await page.locator("#play").tap();
  await shoot(page, "phone.png");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  const frame = await page.locator("#position").inputValue();
  const own = await page.evaluate(() => window.hitscope.ram());
  assert.notDeepEqual(own, desktopRam("--frames", String(Number(frame) + 1)));
  await page.locator("#take-over").tap();
  assert.deepEqual(await ramAtEnd(page), desktopRam());
});
