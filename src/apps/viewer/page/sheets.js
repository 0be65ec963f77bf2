// Unpacks the page's data: an object of sheets, each an object of columns (see page_work.h).

/** @typedef {Record<string, any[]>} Sheet */
/** @typedef {Record<string, Sheet>} Sheets */

/** @param {string} text */
export function fromBase64(text) {
  const raw = atob(text);
  const bytes = new Uint8Array(raw.length);
  for (let i = 0; i < raw.length; i++) bytes[i] = raw.charCodeAt(i);
  return bytes;
}

/**
 * @param {string} packed
 * @returns {Promise<Sheets>}
 */
export async function unpack(packed) {
  const stream = new Blob([fromBase64(packed)])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"));
  /** @type {Sheets} */
  const sheets = await new Response(stream).json();
  for (const sheet of Object.values(sheets)) {
    for (const [name, column] of Object.entries(sheet)) {
      if (!name.startsWith("+")) continue;
      for (let i = 1; i < column.length; i++) column[i] += column[i - 1];
      sheet[name.slice(1)] = column;
    }
  }
  return sheets;
}

/**
 * The first index from `low` up to `high` whose value is above `value`, in a rising column.
 * @param {ArrayLike<number>} column
 * @param {number} value
 */
export function firstAbove(column, value, low = 0, high = column.length) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (column[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The rows that have this whole number in a rising column.
 * @param {number[]} column
 * @param {number} value
 */
export function rowsWith(column, value) {
  const rows = [];
  for (let i = firstAbove(column, value - 1); column[i] === value; i++) rows.push(i);
  return rows;
}

/**
 * The rows that have each value.
 * @template T
 * @param {T[]} column
 */
export function groupRows(column) {
  /** @type {Map<T, number[]>} */
  const groups = new Map();
  column.forEach((value, row) => {
    const rows = groups.get(value);
    if (rows) rows.push(row);
    else groups.set(value, [row]);
  });
  return groups;
}

/**
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
export function once(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}

/**
 * @param {Sheets} sheets
 * @param {number} path From 1; 0 is none.
 * @returns {Point[]}
 */
export function pathPoints({ paths, points }, path) {
  /** @type {Point[]} */
  const found = [];
  for (let i = paths.end[path - 2] ?? 0; i < (paths.end[path - 1] ?? 0); i++) {
    found.push([points.x[i] / 1000, points.y[i] / 1000, points.z[i] / 1000]);
  }
  return found;
}
