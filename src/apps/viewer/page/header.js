// The session's name and notices, and the choice of theme.
import { el, find, show } from "troupe/dom.js";
import { count, duration } from "troupe/format.js";
import { isDark, onThemeChange, toggleTheme } from "troupe/theme.js";

/** @param {Session} session */
export function mountHeader({ about, entities, ops }) {
  const name = find("#name", HTMLElement);
  const file = about.scenario.slice(about.scenario.lastIndexOf("/") + 1);
  name.textContent = about.label ?? file;
  name.title = about.label ?? about.scenario;
  const facts = find("#facts", HTMLElement);
  facts.textContent = facts.title = [
    ...(about.label === null ? [] : [file]),
    duration(about.to_ms - about.from_ms),
    count(entities.filter(({ actor }) => actor).length, "actor"),
    count(ops.length, "operation"),
    `seed ${about.seed}`,
    `hash ${about.hash}`,
  ].join(" · ");
  show(find("#notices", HTMLElement), about.notices.map((notice) => el("p", notice)));

  const theme = find("#theme", HTMLButtonElement);
  const label = () => {
    theme.textContent = isDark() ? "Light" : "Dark";
  };
  theme.addEventListener("click", toggleTheme);
  onThemeChange(label);
  label();
}
