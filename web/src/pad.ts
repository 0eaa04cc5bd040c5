// The reader's controller: keys, the buttons on the page, or a gamepad.

const UP_AND_DOWN = 0x30;
const LEFT_AND_RIGHT = 0xc0;
const KEYS: Record<string, number> = {
  KeyX: 1, KeyZ: 2, KeyC: 4, Enter: 8, ArrowUp: 16, ArrowDown: 32, ArrowLeft: 64, ArrowRight: 128,
};
/** For each bit of the pad, its button in the standard layout of a gamepad. */
const GAMEPAD_BUTTONS = [0, 2, 8, 9, 12, 13, 14, 15];

export class Pad {
  private held = 0;
  /** A tap between two frames still counts. */
  private tapped = 0;

  constructor(buttons: HTMLElement) {
    for (const button of buttons.querySelectorAll("button")) {
      const set = (isDown: boolean): void => {
        button.classList.toggle("held", isDown);
        this.set(Number(button.dataset.pad), isDown);
      };
      button.addEventListener("pointerdown", () => set(true));
      for (const ending of ["pointerup", "pointercancel", "pointerleave"]) {
        button.addEventListener(ending, () => set(false));
      }
    }
    addEventListener("keyup", (event) => this.takeKey(event, false));
    addEventListener("blur", () => (this.held = 0));
  }

  private set(bit: number, isDown: boolean): void {
    this.held = isDown ? this.held | bit : this.held & ~bit;
    if (isDown) this.tapped |= bit;
  }

  /** Returns whether the key is one of the pad's. */
  takeKey(event: KeyboardEvent, isDown: boolean): boolean {
    const bit = KEYS[event.code];
    if (bit !== undefined) this.set(bit, isDown);
    return bit !== undefined;
  }

  read(): number {
    let buttons = this.held | this.tapped;
    this.tapped = 0;
    for (const gamepad of navigator.getGamepads?.() ?? []) {
      for (const [bit, index] of GAMEPAD_BUTTONS.entries()) {
        if (gamepad?.buttons[index]?.pressed) buttons |= 1 << bit;
      }
    }
    // A real pad cannot press opposite directions.
    for (const opposites of [UP_AND_DOWN, LEFT_AND_RIGHT]) {
      if ((buttons & opposites) === opposites) buttons &= ~opposites;
    }
    return buttons;
  }
}
