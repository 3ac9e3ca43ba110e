// Runs highlight.js apart from the page, because some texts take its patterns very long.
/* eslint-env worker */
/* global hljs */

importScripts("../vendor/highlight.js");
hljs.configure({ hideUpgradeWarningAcceptNoSupportOrSecurityUpdates: true });

onmessage = ({ data: { language, text } }) =>
    postMessage(hljs.getLanguage(language) ? hljs.highlight(language, text, true).value : "");
