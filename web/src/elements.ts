// The parts of the page.

function part<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${id}`);
  return element;
}

export const page = {
  asking: part("asking", HTMLElement),
  back: part("back", HTMLButtonElement),
  bundle: part("bundle", HTMLElement),
  contacts: part("contacts", HTMLElement),
  controls: part("controls", HTMLFieldSetElement),
  file: part("file", HTMLInputElement),
  forward: part("forward", HTMLButtonElement),
  frame: part("frame", HTMLOutputElement),
  harms: part("harms", HTMLElement),
  hits: part("hits", HTMLCanvasElement),
  link: part("link", HTMLButtonElement),
  links: part("links", HTMLInputElement),
  measures: part("measures", HTMLElement),
  overlay: part("overlay", HTMLInputElement),
  pad: part("pad", HTMLElement),
  picture: part("picture", HTMLCanvasElement),
  play: part("play", HTMLButtonElement),
  player: part("player", HTMLElement),
  position: part("position", HTMLInputElement),
  problem: part("problem", HTMLElement),
  sound: part("sound", HTMLInputElement),
  speed: part("speed", HTMLSelectElement),
  still: part("still", HTMLImageElement),
  takeOver: part("take-over", HTMLButtonElement),
  title: part("title", HTMLElement),
};

/** Names come from users, so they are only ever set as text. */
export function paragraph(text: string, className = ""): HTMLElement {
  return Object.assign(document.createElement("p"), { textContent: text, className });
}
