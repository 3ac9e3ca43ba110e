#include "report/foreign_markdown.h"

#include "base/secrets.h"
#include "model/inert_text.h"

#include <cmark-gfm-core-extensions.h>
#include <memory>
#include <mutex>

namespace loops::report {
namespace {

/// Parses `text`, lets `edit` change or free each node, the last first, and writes it out again.
std::string rewritten(const std::string& text, void (*edit)(cmark_node*)) {
    // The library keeps the special characters of its extensions in global tables.
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    cmark_gfm_core_extensions_ensure_registered();
    const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(cmark_parser_new(CMARK_OPT_FOOTNOTES),
                                                                        cmark_parser_free);
    for (const char* name : {"table", "strikethrough", "tasklist"}) {
        cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
    }
    cmark_parser_feed(parser.get(), text.data(), text.size());
    const std::unique_ptr<cmark_node, void (*)(cmark_node*)> root(cmark_parser_finish(parser.get()),
                                                                  cmark_node_free);
    std::vector<cmark_node*> nodes{root.get()};
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        for (cmark_node* child = cmark_node_first_child(nodes[i]); child != nullptr;
             child = cmark_node_next(child)) {
            nodes.push_back(child);
        }
    }
    std::for_each(nodes.rbegin(), nodes.rend() - 1, edit);
    const std::unique_ptr<char, void (*)(void*)> written(
        cmark_render_commonmark(root.get(), CMARK_OPT_DEFAULT, 0), std::free);
    return std::string(trim(replace_all(written.get(), "<!-- end list -->\n\n", "")));
}

/// With no text, the node only goes.
void replace_with_text(cmark_node* node, const std::string& text) {
    if (!trim(text).empty()) {
        cmark_node* words = cmark_node_new(CMARK_NODE_TEXT);
        cmark_node_set_literal(words, single_spaced(text).c_str());
        cmark_node* outer = words;
        if (cmark_node_get_type(node) == CMARK_NODE_HTML_BLOCK) {
            outer = cmark_node_new(CMARK_NODE_PARAGRAPH);
            cmark_node_append_child(outer, words);
        }
        cmark_node_insert_before(node, outer);
    }
    cmark_node_free(node);
}

/// One that is never closed reaches to the end, as in a browser.
std::string without_spans(std::string_view text, std::string_view start, std::string_view end) {
    std::string kept;
    for (auto at = text.find(start); at != std::string_view::npos; at = text.find(start)) {
        kept += text.substr(0, at);
        const auto close = text.find(end, at + start.size());
        text.remove_prefix(close == std::string_view::npos ? text.size() : close + end.size());
    }
    return kept.append(text);
}

std::string without_tags(std::string_view html) {
    std::string text;
    char closing = '\0'; // What ends the tag, or the quoted value in it.
    for (const char letter : html) {
        if (closing == '\0') {
            closing = letter == '<' ? '>' : '\0';
            text += closing == '\0' ? letter : ' ';
        } else if (letter == closing) {
            closing = closing == '>' ? '\0' : '>';
        } else if (closing == '>' && one_of(letter, '"', '\'')) {
            closing = letter;
        }
    }
    return text;
}

bool is_html(cmark_node* node) {
    return one_of(cmark_node_get_type(node), CMARK_NODE_HTML_BLOCK, CMARK_NODE_HTML_INLINE);
}

void defuse_node(cmark_node* node) {
    const cmark_node_type type = cmark_node_get_type(node);
    if (is_html(node)) {
        replace_with_text(node, without_spans(cmark_node_get_literal(node), "<!--", "-->"));
    } else if (type == CMARK_NODE_IMAGE) {
        replace_with_text(node,
                          "(image)"); // Its address could carry anything to a stranger as the page loads.
    } else if (type == CMARK_NODE_HEADING) {
        cmark_node_set_heading_level(node, std::max(2, cmark_node_get_heading_level(node)));
    } else if (type == CMARK_NODE_LINK) {
        // A forge takes a link to an issue for a reference to it, whatever the link's text.
        const std::string url = lower(cmark_node_get_url(node));
        if (!url.starts_with("http") ||
            contains_any(url, {"/issues/", "/pull", "/work_items/", "/merge_requests/"})) {
            while (cmark_node* child = cmark_node_first_child(node)) {
                cmark_node_insert_before(node, child);
            }
            cmark_node_free(node);
        }
    }
}

void hide_node(cmark_node* node) {
    const cmark_node_type type = cmark_node_get_type(node);
    if (is_html(node)) {
        const std::string html = without_spans(cmark_node_get_literal(node), "<!--", "-->");
        const bool shows_text =
            !contains_any(lower(html), {"<script", "<style", "<template", "<noscript", "<![cdata"});
        replace_with_text(node, shows_text ? without_tags(html) : "");
    } else if (type == CMARK_NODE_CODE_BLOCK) {
        const std::string info = cmark_node_get_fence_info(node);
        cmark_node_set_fence_info(node, info.substr(0, std::min<std::size_t>(info.find(' '), 12)).c_str());
    } else if (one_of(type, CMARK_NODE_IMAGE, CMARK_NODE_LINK)) {
        cmark_node_set_title(node, "");
        // An address is not shown either, so only one that looks like no sentence stays.
        if (const std::string url = cmark_node_get_url(node);
            url.size() > 200 || contains_any(url, {" ", "%20", "+"})) {
            cmark_node_set_url(node, "");
        }
        if (type == CMARK_NODE_IMAGE || cmark_node_first_child(node) == nullptr) {
            replace_with_text(node, type == CMARK_NODE_IMAGE ? "(image)" : "");
        }
    }
}

} // namespace

std::string without_invisible(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> ranges{
        {{"\xC2\xAD", "\xC2\xAD"},
         {"\xE2\x80\x8B", "\xE2\x80\x8F"},
         {"\xE2\x80\xAA", "\xE2\x80\xAE"},
         {"\xE2\x81\xA0", "\xE2\x81\xAF"}, // NOLINT(misc-misleading-bidirectional)
         {"\xEF\xB8\x80", "\xEF\xB8\x8F"},
         {"\xEF\xBB\xBF", "\xEF\xBB\xBF"},
         {"\xF3\xA0\x80\x80", "\xF3\xA0\xBF\xBF"}}};
    std::string kept;
    while (!text.empty()) {
        const auto* range = std::ranges::find_if(ranges, [&](const auto& each) {
            const std::string_view letter = text.substr(0, each.first.size());
            return each.first <= letter && letter <= each.second;
        });
        kept += range == ranges.end() ? text.substr(0, 1) : "";
        text.remove_prefix(range == ranges.end() ? 1 : range->first.size());
    }
    return kept;
}

std::string md_from_agent(std::string_view text, std::size_t size) {
    const std::string whole = printable(masked(std::string(trim(text))));
    // Writing it out turns entities into the letters that they stand for, so words are made inert afterwards.
    const std::string safe =
        inert_text(rewritten(std::string(head(whole, size)) + (whole.size() > size ? "…" : ""), defuse_node));
    return safe.empty() ? safe : safe + "\n\n";
}

std::string visible_markdown(std::string_view text) {
    return without_invisible(printable(rewritten(without_invisible(printable(text)), hide_node)));
}

} // namespace loops::report
