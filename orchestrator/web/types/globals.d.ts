// Names that every module may use in its JSDoc, and what the scripts under /vendor/ define.

type Child = import("../pages/core/dom.js").Child;
type Page<Data> = import("../pages/core/screen.js").Page<Data>;

declare const marked: { use(extension: object): void; parse(text: string, options: object): string };
declare const DOMPurify: { sanitize(html: string, rules: object): DocumentFragment };
declare class Chart {
    constructor(canvas: HTMLCanvasElement, config: object);
    destroy(): void;
}
declare const Diff: {
    diffArrays(before: string[], after: string[]): { value: string[]; added?: boolean; removed?: boolean }[];
};

// Only in diff/colour_worker.js.
declare function importScripts(address: string): void;
declare const hljs: {
    configure(options: object): void;
    getLanguage(name: string): object | undefined;
    highlight(language: string, text: string, ignoresIllegals: boolean): { value: string };
};
