// Joins the page's controls to the viewer.

import { Core, unpack } from "./core";
import { page } from "./elements";
import { Viewer } from "./viewer";

/** As the desktop's limit for a movie. */
const LARGEST_FILE = 128 << 20;
const OPENED_LAST = /\.(fm2|fm3|bk2|tasproj|mmo|take|profile)$/i;

function showProblem(problem: unknown): void {
  page.problem.textContent = problem instanceof Error ? problem.message : String(problem);
  page.problem.hidden = false;
}

/** A ROM comes before the movie and the profile that are dropped with it. */
async function openFiles(viewer: Viewer, files: File[]): Promise<void> {
  page.problem.hidden = true;
  files.sort((one, other) => Number(OPENED_LAST.test(one.name)) - Number(OPENED_LAST.test(other.name)));
  for (const file of files) {
    if (file.size > LARGEST_FILE) throw new Error(`${file.name}: the limit is 128 MiB`);
    viewer.open(file.name, new Uint8Array(await file.arrayBuffer()));
  }
}

function takeFiles(viewer: Viewer): void {
  page.file.addEventListener("change", () => {
    openFiles(viewer, [...(page.file.files ?? [])]).catch(showProblem);
    page.file.value = "";
    page.file.blur();
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFiles(viewer, [...(event.dataTransfer?.files ?? [])]).catch(showProblem);
  });
}

function takeClicks(viewer: Viewer): void {
  page.play.addEventListener("click", () => viewer.togglePlaying());
  page.back.addEventListener("click", () => viewer.stepBack());
  page.forward.addEventListener("click", () => viewer.stepForward());
  page.takeOver.addEventListener("click", () => viewer.toggleTakeOver());
  page.link.addEventListener("click", () => viewer.link());
  page.position.addEventListener("input", () => viewer.goTo(page.position.valueAsNumber));
  page.overlay.addEventListener("change", () => viewer.draw());
  page.links.addEventListener("change", () => viewer.draw());
  page.picture.addEventListener("click", (event) => {
    const bounds = page.picture.getBoundingClientRect();
    viewer.choose([(event.clientX - bounds.x) / bounds.width, (event.clientY - bounds.y) / bounds.height]);
  });
  // A clicked control would keep the keys, and Space would press it again.
  addEventListener("click", (event) => {
    const isByPointer = event.detail > 0;
    if (isByPointer && event.target instanceof HTMLButtonElement) event.target.blur();
  });
}

function takeKeys(viewer: Viewer): void {
  const commands: Record<string, () => void> = {
    " ": () => viewer.togglePlaying(),
    ",": () => viewer.stepBack(),
    ".": () => viewer.stepForward(),
    "[": () => viewer.goToEvent(false),
    "]": () => viewer.goToEvent(true),
    s: () => (page.speed.selectedIndex = (page.speed.selectedIndex + 1) % page.speed.length),
    m: () => viewer.choose(),
    t: () => viewer.toggleTakeOver(),
  };
  addEventListener("keydown", (event) => {
    if (!viewer.hasRom || event.ctrlKey || event.metaKey) return;
    const isOnControl = event.target instanceof Element && event.target.matches("button, select, input:not([type=range])");
    if (isOnControl && (event.key === " " || (event.key === "Enter" && !viewer.isTakenOver))) return;
    const command = commands[event.key.toLowerCase()];
    if (command || (viewer.isTakenOver && viewer.pad.takeKey(event, true))) event.preventDefault();
    command?.();
  });
}

async function start(): Promise<void> {
  const core = await Core.load(await unpack(page.player));
  const viewer = new Viewer(core, await unpack(page.bundle));
  takeFiles(viewer);
  takeClicks(viewer);
  takeKeys(viewer);
  addEventListener("hashchange", () => viewer.followLink());
  addEventListener("error", (event) => showProblem(event.error));
  for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => viewer.wakeSound());
  // For a reader's own console, and for the tests.
  Object.assign(window, { hitscope: viewer });
}

start().catch(showProblem);
