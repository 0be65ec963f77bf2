// Times, lengths and counts as text.

/**
 * A moment, as `--at` takes it: "1:02.500".
 * @param {number} ms
 */
export function clock(ms) {
  const whole = Math.round(Math.max(0, ms));
  const minutes = Math.floor(whole / 60000);
  const seconds = ((whole % 60000) / 1000).toFixed(3).padStart(6, "0");
  if (minutes < 60) return `${minutes}:${seconds}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds}`;
}

/**
 * A span: "250 ms", "1.25 s".
 * @param {number} ms
 */
export function duration(ms) {
  return Math.abs(ms) < 999.5 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(2))} s`;
}

/**
 * A line of the scenario: "house.yaml:12".
 * @param {string} file @param {number} line
 * @param {number | null} reloaded_us When the file was reloaded, unless it is as the session began.
 */
export function lineOf(file, line, reloaded_us) {
  return `${file}:${line}${reloaded_us === null ? "" : `, as reloaded at ${clock(reloaded_us / 1000)}`}`;
}

/** @param {number} length */
export function metres(length) {
  return `${Number(length.toFixed(2))} m`;
}

/** @param {Point} at */
export function point(at) {
  return at.map((value) => Number(value.toFixed(3))).join(", ");
}

/**
 * @param {number} number
 * @param {string} one
 */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}
