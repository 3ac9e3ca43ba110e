// A list in which nothing changes places. A card that has been dealt with keeps its room, and a new one goes last.

/**
 * @template Card
 * @typedef {{card: Card, isGone: boolean, props: object}} Entry `props` are for the card's element.
 */

let absences = 0;
document.addEventListener("visibilitychange", () => (absences += 1));

/**
 * Gives a function from the cards that belong in the list now to the entries to show.
 * The list is tidied while its tab is hidden, when nobody can be aiming at it.
 * @template {{id: string}} Card
 * @param {string} name Tells its elements from those of other lists.
 * @returns {(cards: Card[]) => Entry<Card>[]}
 */
export function keptList(name) {
    /** @type {Map<string, {card: Card, height?: number}>} */
    const known = new Map();
    let tidiedAt = absences;
    return (cards) => {
        if (tidiedAt !== absences) known.clear();
        tidiedAt = absences;
        for (const card of cards) known.set(card.id, { card });
        const present = new Set(cards.map(({ id }) => id));
        return [...known].map(([id, kept]) => {
            const isGone = !present.has(id);
            if (isGone) kept.height ??= document.getElementById(`${name}-${id}`)?.getBoundingClientRect().height ?? 0;
            const props = { id: `${name}-${id}`, class: isGone && "handled", "data-stop": true,
                            vars: { height: `${kept.height ?? 0}px` } };
            return { card: kept.card, isGone, props };
        });
    };
}
