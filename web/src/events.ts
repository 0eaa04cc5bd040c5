// The lists of harms and of hits, and their marks on the timeline.

import type { Answer, GameEvent } from "./core";
import { page, paragraph } from "./elements";

const MOST_LISTED = 400;

function entry(event: GameEvent, text: string, goTo: (frame: number) => void): HTMLElement {
  const button = Object.assign(document.createElement("button"), { textContent: text });
  button.style.borderColor = event.color;
  button.addEventListener("click", () => goTo(event.frame));
  return button;
}

function drawTimeline(events: GameEvent[], { first, end }: Answer): void {
  const context = page.hits.getContext("2d");
  if (!context) return;
  const { width, height } = page.hits;
  context.clearRect(0, 0, width, height);
  for (const event of events) {
    const isHarm = event.details.length > 0;
    const x = ((event.frame - first) / Math.max(end - first, 1)) * width;
    context.fillStyle = event.color;
    context.fillRect(x - 1, isHarm ? 0 : height / 2, isHarm ? 5 : 2, height);
  }
}

export function showEvents(events: GameEvent[], answer: Answer, goTo: (frame: number) => void): void {
  drawTimeline(events, answer);
  page.harms.replaceChildren();
  for (const harm of events.filter((event) => event.details.length > 0)) {
    const details = document.createElement("div");
    details.append(...harm.details.map((line) => paragraph(line)));
    page.harms.append(entry(harm, harm.title, goTo), details);
  }
  if (!page.harms.hasChildNodes()) page.harms.append(paragraph("No harm to the player is explained here.", "dim"));

  const contacts = events.filter((event) => event.details.length === 0);
  const listed = contacts.slice(0, MOST_LISTED).map((it) => entry(it, `${it.frame}: ${it.title}`, goTo));
  page.contacts.replaceChildren(...listed);
  const rest = contacts.length - listed.length;
  if (rest > 0) page.contacts.append(paragraph(`The timeline has ${rest} more.`, "dim"));
  if (contacts.length === 0) page.contacts.append(paragraph("No hit is known.", "dim"));
}
