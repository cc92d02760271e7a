// Light or dark: as the system has it, until the user chooses the other.
import { button } from "./dom.js";

const STORED = "evecs-theme";

export function themeButton() {
  const { style } = document.documentElement;
  style.colorScheme = localStorage.getItem(STORED) ?? "";
  function toggle() {
    const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
    style.colorScheme = style.colorScheme === other ? "" : other;
    localStorage.setItem(STORED, style.colorScheme);
  }
  const label = "Switch between light and dark";
  return button("", toggle, { className: "quiet theme", ariaLabel: label, title: label });
}
