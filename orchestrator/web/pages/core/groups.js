/**
 * Both the groups and their members keep their order.
 * @template Item
 * @param {Iterable<Item>} items
 * @param {(item: Item) => string} keyOf
 */
export function groupBy(items, keyOf) {
    /** @type {Map<string, Item[]>} */
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.get(key)?.push(item)) groups.set(key, [item]);
    }
    return groups;
}
