// Names that every module may use in its JSDoc, and what the scripts under /vendor/ define.

type Child = import("../pages/core/dom.js").Child;
type Page<Data> = import("../pages/core/screen.js").Page<Data>;

declare const marked: { use(extension: object): void; parse(text: string, options: object): string };
declare const DOMPurify: { sanitize(html: string, rules: object): DocumentFragment };
declare class Chart {
    constructor(canvas: HTMLCanvasElement, config: object);
    destroy(): void;
}
