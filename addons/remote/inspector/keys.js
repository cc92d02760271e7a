// The keyboard: shortcuts, and arrows in lists.

// While nothing has the focus, the arrows are for the screen's list.
/** @param {KeyboardEvent} event */
function enterList(event) {
  const list = [...document.querySelectorAll("[role=listbox]")].find((it) => it.checkVisibility());
  if (!(list instanceof HTMLElement)) return;
  list.focus();
  list.onkeydown?.(event);
}

// A control has a shortcut by saying so in aria-keyshortcuts.
/** @param {KeyboardEvent} event */
export function pressShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"))
    return;
  if (event.target instanceof HTMLElement && event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.target === document.body && ["ArrowDown", "ArrowUp"].includes(event.key))
    enterList(event);
  for (const control of document.querySelectorAll("[aria-keyshortcuts]")) {
    if (control.ariaKeyShortcuts !== event.key || !control.checkVisibility()) continue;
    event.preventDefault();
    if (control instanceof HTMLInputElement) control.select();
    else if (control instanceof HTMLElement) control.click();
  }
}

/**
 * A list whose rows are chosen by a click or by the arrows, and which is one stop for Tab.
 * @param {HTMLElement} list @param {(row: Element) => void} choose
 */
export function makeChoosable(list, choose) {
  list.role = "listbox";
  list.tabIndex = 0;
  list.onclick = ({ target }) => {
    const row = target instanceof Element && target.closest("[role=option]");
    if (row) choose(row);
  };
  list.onkeydown = (event) => {
    const chosen = list.querySelector("[aria-selected=true]");
    const row = {
      ArrowDown: chosen ? chosen.nextElementSibling : list.firstElementChild,
      ArrowUp: chosen ? chosen.previousElementSibling : list.firstElementChild,
      Home: list.firstElementChild,
      End: list.lastElementChild,
    }[event.key];
    if (row === undefined) return;
    event.preventDefault();
    row?.scrollIntoView({ block: "nearest" });
    if (row) choose(row);
  };
}

let rowsMarked = 0;

/** @param {HTMLElement} list @param {Element | undefined} row */
export function markChosen(list, row) {
  list.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
  list.removeAttribute("aria-activedescendant");
  if (!row) return;
  row.ariaSelected = "true";
  row.id ||= `row-${++rowsMarked}`;
  list.setAttribute("aria-activedescendant", row.id);
}
