// Lays stages out in columns, each after those that it needs.

/**
 * @typedef {object} Spot
 * @property {Stage} [stage] is missing where an edge only passes through the column
 * @property {number} column
 * @property {number} row may lie between two, since a short column is centred
 * @property {Spot[]} from
 */

/** @param {Stage[]} stages */
export function layOut(stages) {
  const byID = new Map(stages.map((stage, i) => [stage.id, { stage, bit: 1n << BigInt(i) }]));
  /** @type {Spot[][]} */
  const columns = [];
  /** A stage's spot, and then those through which its edges pass. @type {Map<string, {trail: Spot[], ancestors: bigint}>} */
  const placed = new Map();
  const add = (/** @type {Spot} */ spot) => {
    (columns[spot.column] ??= []).push(spot);
    return spot;
  };

  /**
   * @param {Stage} stage
   * @returns {{trail: Spot[], ancestors: bigint}}
   */
  function place(stage) {
    const known = placed.get(stage.id);
    if (known) return known;
    const needs = stage.needs.flatMap((id) => byID.get(id) ?? []).map((need) => ({ ...need, ...place(need.stage) }));
    const indirect = needs.reduce((all, need) => all | need.ancestors, 0n);
    const column = Math.max(-1, ...needs.map((need) => need.trail[0].column)) + 1;
    // An edge that others imply would only clutter.
    const from = needs.filter((need) => !(need.bit & indirect)).map(({ trail }) => {
      const start = trail[0].column;
      while (start + trail.length < column) trail.push(add({ column: start + trail.length, row: 0, from: trail.slice(-1) }));
      return trail[column - 1 - start];
    });
    const made = { trail: [add({ stage, column, row: 0, from })], ancestors: needs.reduce((all, need) => all | need.bit, indirect) };
    placed.set(stage.id, made);
    return made;
  }

  stages.forEach(place);
  const rows = Math.max(0, ...columns.map((column) => column.length));
  const pull = (/** @type {Spot} */ spot) => spot.from.reduce((sum, from) => sum + from.row, 0) / (spot.from.length || 1);
  for (const column of columns) {
    column.sort((a, b) => pull(a) - pull(b)).forEach((spot, i) => (spot.row = i + (rows - column.length) / 2));
  }
  return { spots: columns.flat(), columns: columns.length, rows };
}
