import pytest

from citewell.recipes.audit.draft import CHAT_TOKEN
from citewell.recipes.audit.parse import parse

U1, U2, U3 = "https://example.org/bridge", "https://example.com/history", "https://example.net/x"
LONG, OPENED = "It is 412 metres long.", "It opened in 1931."


def fill(text):
    return text.replace("U1", U1).replace("U2", U2).replace("U3", U3)


def cited(text):
    """Each claim with the addresses that it cites, or the markers that have none."""
    return [
        (one.text, *(citation.address or citation.marker for citation in one.citations))
        for one in parse(fill(text)).statements()
    ]


def texts(text):
    return [claim[0] for claim in cited(text)]


STYLES = {
    "openai": "It is 412 metres long ([Bridge facts](U1#:~:text=The bridge is,412 metres)). "
    "It opened in 1931 ([History | City](U2#:~:text=opened (at last) [sic], in,1931)).",
    "openai, cut brackets": "It is 412 metres long ([Facts](U1#:~:text=The bridge (the,long)). "
    "It opened in 1931 ([History](U2#:~:text=bridge) opened,in 1931)).",
    "grok": "It is 412 metres long ([example.org](U1?utm_source=chat)). It opened in 1931 "
    "([example.com](U2)).\n\n### Key Citations\n- [Bridge facts](U1)\n- [The history](U2)",
    "links with no title": "It is 412 metres long ([a](U1)). It opened in 1931 ([b](U2)).\n\n"
    "- [Bridge facts](U1)\n- [A history of the bridge](U2)\n- U3",
    "links after the stop": "It is 412 metres long. [Bridge facts](U1) It opened in 1931. "
    "([History](U2))",
    "perplexity": "It is 412 metres long[^1]. It opened in 1931[^2].\n\n"
    '<span style="display:none">[^3]</span>\n\n<div style="text-align: center">⁂</div>\n\n'
    "[^1]: U1\n\n[^2]: U2\n\n[^3]: U3",
    "named footnotes": "It is 412 metres long.[^size] It opened in 1931.[^1_2]\n"
    "[^size]: Bridge facts, <U1>.\n[^1_2]: See\n    U2",
    "sonar": "It is 412 metres long[1]. It opened in 1931[2].\n[1] U1\n[2] U2",
    "claude": "It is 412 metres long. [1] It opened in 1931. [2]\n\n参考文献：\n"
    "[1] U1 - Bridge facts\n[2] U2 - History | City",
    "no space after": "It is 412 metres long.[1]It opened in 1931.[2]\n\nSources: [1] U1 [2] U2",
    "gemini": "It is 412 metres long.1 It opened in 1931.2\n\nWorks cited\n"
    "Bridge facts, accessed May 2, 2026, U1\nHistory, accessed May 2, 2026, U2",
    "gemini, numbered": "It is 412 metres long.1 It opened in 1931.2\n\n#### **Works cited**\n\n"
    "1. Bridge facts, accessed May 2, 2026, [U1](U1)  \n2. History, accessed May 2, 2026, [U2](U2)",
    "superscripts": "It is 412 metres long.¹ It opened in 1931.<sup>2</sup>\n\nReferences\n\n"
    "1. U1\n2. U2",
    "doubao": "It is 412 metres long [(1)](U1). It opened in 1931 [(2)](U2).",
    "linked numbers": "It is 412 metres long [[1]](U1). It opened in 1931 [2](U2).",
    "mita": "It is 412 metres long \\[1\\]. It opened in 1931 \\[2\\].\n\n"
    "[1\\. Bridge facts](U1)\n\n[2\\. History](U2)",
    "author and year": "It is 412 metres long (Lee, 2020). It opened in 1931 (Roe et al. 2019a, "
    "p. 3).\n\n## References\n\nLee, A. (2020). Bridges. U1\n\nRoe, B., Kim, C. (2019a).\n  U2",
    "sections": "## Size\nIt is 412 metres long.\n### Sources\n- Facts: U1\n\n"
    "## Age\nIt opened in 1931.\n### Sources\n- History: U2",
    "numbers start again": "## Size\nIt is 412 metres long [1].\n\nSources:\n[1] Facts: U1\n\n"
    "## Age\nIt opened in 1931 [1].\n\n**Sources**\n1. History: U2",
    "citewell": "It is 412 metres long. [S1] It opened in 1931. [S2]\n\n## Sources\n\n"
    "- [S1] Bridge facts, U1\n- [S2] History, U2",
    "bare addresses": "It is 412 metres long (U1). It opened in 1931 (source: <U2>).",
    "source lines": "It is 412 metres long.\n\n*Source: [Facts](U1)*\n\n"
    "It opened in 1931. Source: U2",
    "reference links": 'It is 412 metres long ([Facts][f]). It opened in 1931 [2].\n\n[f]: U1 "A"\n'
    "[2]: U2",
    "html links": 'It is 412 metres long <a href="U1">[1]</a>. It opened in 1931 [source](U2).',
    "untitled list": "It is 412 metres long [1]. It opened in 1931 [2].\n\n"
    "1. Facts - U1\n2. Age: U2",
    "list called notes": "It is 412 metres long [1]. It opened in 1931 [2].\n\n## Notes\n"
    "1. Facts - U1\n2. History, U2",
    "a line each": "It is 412 metres long. [1]\nIt opened in 1931. [2]\n\n[1] U1\n[2] U2",
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \n"])
def test_each_style_gives_each_sentence_its_source(style, line_end):
    assert cited(STYLES[style].replace("\n", line_end)) == [(LONG, U1), (OPENED, U2)]


@pytest.mark.parametrize(
    "text",
    [
        "大桥全长412米[1]。大桥于1931年通车。 [2]\n\n参考文献：\n[1] U1 - 大桥\n[2] U2",
        "大桥全长412米【1】。大桥于1931年通车［2］。\n\n## 七、参考资料\n【1】大桥，U1。\n2、U2",
        "大桥全长412米（[大桥](U1)）。大桥于1931年通车[(2)](U2)。",
        "大桥全长412米 1。大桥于1931年通车。2\n\n引用的著作\n"
        "大桥, 访问时间为 五月 2, 2026， U1\n历史, 访问时间为 五月 2, 2026， U2",
        "大桥全长412米（张三，2020）。大桥于1931\n年通车（来源：U2）。"
        "\n\n参考文献\n\n张三. 大桥. 2020. U1",
    ],
)
def test_chinese_reports(text):
    found = [(claim.replace(" ", ""), address) for claim, address in cited(text)]
    assert found == [("大桥全长412米。", U1), ("大桥于1931年通车。", U2)]


@pytest.mark.parametrize(
    "marker", ["[1][2][3]", "[1, 2, 3]", "[1-3]", "[1–2], [3]", "[^1][^2][^3]"]
)
def test_several_markers(marker):
    text = f"It is 412 metres long {marker}.\n\n[1] U1\n[2] U2\n[3] U3"
    assert cited(text) == [(LONG, U1, U2, U3)]


def test_dois_and_arxiv_ids_are_addresses():
    text = (
        "It is long [1-3].\n\nReferences\n\n[1] A. Lee. Bridges. doi:10.1000/a(1)b.\n"
        "[2] B. Roe. Spans,\narXiv:2305.03393v1, 2023.\n[3] https://example.org/Bridge_(steel)."
    )
    assert cited(text)[0][1:] == (
        "https://doi.org/10.1000/a(1)b",
        "https://arxiv.org/abs/2305.03393v1",
        "https://example.org/Bridge_(steel)",
    )


def test_a_text_fragment_is_kept_apart():
    [citation] = next(parse(fill(STYLES["openai"])).statements()).citations
    assert (citation.address, citation.passage) == (U1, "text=The bridge is,412 metres")


@pytest.mark.parametrize(
    "sentence",
    [
        "It carries 3.2 million cars.",
        "It was modelled with Claude 3.1 Sonnet.",
        "It is shown in Fig.1 of the plan.",
        "It costs $1931.2 million.",
        "Its deck is 9,000 m² in area.",
    ],
)
def test_numbers_stay_numbers_among_flattened_markers(sentence):
    works = "\n\nWorks cited\n1. U1\n2. U2"
    assert cited(f"{sentence}1 {OPENED}2{works}") == [(sentence, U1), (OPENED, U2)]


def test_a_decimal_can_end_a_list_item():
    assert texts("- The rating is 3.1\n\nWorks cited\n1. U1") == ["The rating is 3.1"]


def test_a_marker_at_the_end_covers_its_paragraph_only():
    text = "It is red. It is old [1]. It is long. It is high. [2]\n\nIt is shut.\n\n[1] U1\n[2] U2"
    assert cited(text) == [
        ("It is red.", U1, U2),
        ("It is old.", U1),
        ("It is long.", U2),
        ("It is high.", U2),
        ("It is shut.",),
    ]
    assert cited("It is old [1]. It is long.\n\n[1] U1")[1] == ("It is long.",)


def test_a_cited_lead_in_covers_its_list():
    text = "The facts [1]:\n- It is red.\n- It is old [2].\n\nIt is shut.\n\n[1] U1\n[2] U2"
    assert cited(text) == [("It is red.", U1), ("It is old.", U2), ("It is shut.",)]


def test_a_sources_list_covers_only_its_section():
    text = "# Bridge\nIt is red.\n## Size\nIt is long.\n### Sources\n- U1\n## End\nIt is shut."
    assert cited(text) == [("It is red.",), ("It is long.", U1), ("It is shut.",)]
    text = "## Colour\nIt is red.\n## Size\nIt is long.\n## Sources\n- U1"
    assert cited(text) == [("It is red.", U1), ("It is long.", U1)]


def test_prose_under_a_heading_called_sources_is_checked():
    text = "## Sources\n\nThe river rises in the hills [1].\n\n## References\n\n[1] U1"
    assert cited(text) == [("The river rises in the hills.", U1)]


def test_the_words_of_a_link_stay_in_their_sentence():
    text = "It was built by [Ann **Lee**](U1) and [Bo Roe](U2). [It opened in 1931](U3)."
    assert cited(text) == [("It was built by Ann Lee and Bo Roe.", U1, U2), (OPENED, U3)]
    assert cited("According to [1], it is long.\n\n[1] U1") == [("it is long.", U1)]


def test_an_author_can_be_the_subject():
    text = (
        "Lee et al. (2020) found rust. It shut (May 2020). It fell (Roe, 2018).\n\nReferences\n\n"
    )
    assert cited(text + "Lee, A., Kim, B. (2020). Rust. U1") == [
        ("Lee et al. found rust.", U1),
        ("It shut (May 2020).", "(Roe, 2018)"),
        ("It fell.", "(Roe, 2018)"),
    ]


def test_what_leads_nowhere_is_told_apart():
    text = "It is red [1]. It is old [2]. It is long [3]."
    text += "\n\n[1] Lee. Bridges. 2020.\n[2] Notes, a/b.pdf"
    book, path, missing = (one.citations[0] for one in parse(text).statements())
    assert (book.address, book.title) == ("", "Lee. Bridges. 2020.")
    assert (path.address, path.title) == ("a/b.pdf", "Notes")
    assert (missing.marker, missing.leads_nowhere) == ("[3]", True)


@pytest.mark.parametrize(
    "token", ["\ue200cite\ue202turn7view0\ue202turn1search2\ue201", "citeturn7view0", "【3†L1-L9】"]
)
def test_chat_tokens(token):
    assert cited(f"{LONG} {token}") == [(LONG, CHAT_TOKEN)]


def test_table_rows_carry_their_column_names():
    text = (
        "| Bridge | Length | Source |\n|:--|--:|---|\n| **North** | 412 m [1] | |\n"
        "| South | 90 m | [Facts](U2) |\n| East | - | [1] |\n\n[1] U1"
    )
    assert cited(text) == [
        ("Bridge: North | Length: 412 m", U1),
        ("Bridge: South | Length: 90 m", U2),
        ("Bridge: East", U1),
    ]
    assert [one.line for one in parse(fill(text)).statements()] == [3, 4, 5]


def test_what_is_no_claim():
    text = (
        "---\ntitle: The bridge is long.\n---\n# It is a heading.\n\nA setext heading\n---\n\n"
        "**In bold**\nIt is red.\n\n```python\nIt is code [1].\n```\n\n    x = rows[1]\n\n"
        "<!-- It is a\n\ncomment. -->\n![It is a picture.](a.png)\n\nIs it old?\n\n"
        "Its main parts:\n\n- [Size](#size)\n\n> It uses `rows[1]` and *snake_case*.\n\n"
        "1. Plain Text Title\n\n    It is indented, as plain text often is."
    )
    assert cited(text) == [
        ("It is red.",),
        ("It uses rows[1] and snake_case.",),
        ("It is indented, as plain text often is.",),
    ]


def test_terminal_colours_are_dropped():
    assert texts("\x1b[1m# Bridge\x1b[0m\n\x1b[32mIt is long.\x1b[0m") == ["It is long."]


def test_a_claim_needs_no_full_stop():
    claims = [
        "The bridge is long",
        "Sales rose 5%",
        "Length: 412 m",
        "It opened late",
        "Costs fell",
        "It shut",
    ]
    assert texts("\n\n".join(claims)) == claims


def test_lines_sections_and_context():
    text = "# Bridge\n\x0c\n## Size\nThe bridge is\nlong ([a\nb](U1)).\nIt is\nold. It is red.\n"
    draft = parse(fill(text))
    assert (draft.title, [section.title for section in draft.sections]) == ("Bridge", ["Size"])
    assert [(one.text, one.line, one.context) for one in draft.statements()] == [
        ("The bridge is long.", 4, "Size"),
        ("It is old.", 7, "Size. The bridge is long."),
        ("It is red.", 8, "Size. The bridge is long. It is old."),
    ]
