// Lays a graph out in columns, so that its edges run from left to right.

/**
 * @typedef {{from: string, to: string}} Edge
 * @typedef {{column: number, row: number}} Cell
 */

/**
 * Each node goes one column past the furthest that leads to it. An edge that closes a cycle is passed over.
 * @param {string[]} ids
 * @param {Edge[]} edges
 * @returns {Map<string, Cell>}
 */
export function layOut(ids, edges) {
    const sources = new Map(ids.map((id) => [id, /** @type {string[]} */ ([])]));
    for (const { from, to } of forwardEdges(ids, edges)) sources.get(to)?.push(from);

    /** @type {Map<string, number>} */
    const depths = new Map();
    /** @type {(id: string) => number} */
    const depthOf = (id) => {
        const depth = depths.get(id) ?? Math.max(-1, ...(sources.get(id) ?? []).map(depthOf)) + 1;
        depths.set(id, depth);
        return depth;
    };
    /** @type {string[][]} */
    const columns = [];
    for (const id of ids) (columns[depthOf(id)] ??= []).push(id);

    /** @type {Map<string, Cell>} */
    const cells = new Map();
    /**
     * Level with its sources, which keeps crossings few.
     * @param {string} id
     */
    const bestRow = (id) => {
        const rows = (sources.get(id) ?? []).map((source) => cells.get(source)?.row ?? 0);
        return rows.reduce((sum, row) => sum + row, 0) / (rows.length || 1);
    };
    const height = Math.max(...columns.map(({ length }) => length));
    columns.forEach((members, column) => {
        let row = -1;
        members.sort((a, b) => bestRow(a) - bestRow(b)).forEach((id, index) => {
            const lowest = height - members.length + index;
            row = Math.max(row + 1, Math.min(Math.round(bestRow(id)), lowest));
            cells.set(id, { column, row });
        });
    });
    return cells;
}

/**
 * @param {string[]} ids
 * @param {Edge[]} edges
 */
function forwardEdges(ids, edges) {
    const leaving = new Map(ids.map((id) => [id, /** @type {Edge[]} */ ([])]));
    for (const edge of edges) leaving.get(edge.from)?.push(edge);
    const seen = new Set();
    const onPath = new Set();
    /** @type {Edge[]} */
    const forward = [];
    /** @param {string} id */
    const visit = (id) => {
        if (seen.has(id)) return;
        seen.add(id);
        onPath.add(id);
        for (const edge of leaving.get(id) ?? []) {
            if (onPath.has(edge.to)) continue;
            forward.push(edge);
            visit(edge.to);
        }
        onPath.delete(id);
    };
    ids.forEach(visit);
    return forward;
}
