// Folds an agent's transcript by tool call. Text comes in pieces, which may end in the middle of a line.

// How the built-in agent begins a call. It indents the result.
const ownCall = /^(read|edit|write|note|ask|delegate|finish) /;
// How any agent begins a command, and how presets begin other calls. Presets do not indent the result.
const anyCall = /^(\$|\[([A-Z][a-z]\w*|edit)\]) /;
const indented = /^( {2}|> )/;

/**
 * Gives a function that adds text to `box`.
 * @param {HTMLElement} box
 */
export function transcript(box) {
    const unfinished = box.appendChild(document.createElement("div"));
    /** @type {{heading: HTMLElement, result?: HTMLElement, isIndented: boolean} | undefined} */
    let call;
    /** @type {HTMLElement | undefined} */
    let prose;

    const block = () => box.insertBefore(document.createElement("div"), unfinished);

    /**
     * A call becomes a fold once it has a result.
     * @param {HTMLElement} heading
     */
    function fold(heading) {
        const details = document.createElement("details");
        details.className = "call";
        details.appendChild(document.createElement("summary")).textContent = heading.textContent;
        heading.replaceWith(details);
        return details.appendChild(document.createElement("div"));
    }

    /**
     * The element that a whole line belongs in.
     * @param {string} line
     */
    function placeFor(line) {
        if (anyCall.test(line) || ownCall.test(line)) {
            prose = undefined;
            call = { heading: block(), isIndented: ownCall.test(line) };
            return call.heading;
        }
        if (call && !call.result && indented.test(line)) call.isIndented = true;
        if (call && (!call.isIndented || indented.test(line) || (!line && call.result))) {
            call.result ??= fold(call.heading);
            if (line.startsWith("  error: ")) call.result.parentElement?.classList.add("failed");
            return call.result;
        }
        call = undefined;
        return (prose ??= block());
    }

    /** @param {string} text */
    return (text) => {
        const lines = (unfinished.textContent + text).split("\n");
        unfinished.textContent = lines.pop() ?? "";
        // A block of its own, so that what is there need not be laid out again.
        prose = undefined;
        /** @type {Map<HTMLElement, string>} */
        const added = new Map();
        for (const line of lines) {
            const place = placeFor(line);
            if (place === call?.heading) place.textContent = line;
            else added.set(place, `${added.get(place) ?? ""}${line}\n`);
        }
        for (const [place, more] of added) place.append(more);
    };
}
