// Sets the blocks of render/blocks.py. It needs no package, and no font but those inside Typst.
#let report = json(bytes(sys.inputs.report))
// Typst hashes what a function refers to at each call, so none may refer to all the blocks.
#let blocks = report.remove("blocks")
#let (ink, quiet, accent, rule, ground) = report.palette.map(rgb)

#set document(title: report.title)
#set text(
  font: ("Libertinus Serif", "Noto Serif CJK " + report.region, "Noto Color Emoji"),
  size: 11pt,
  fill: ink,
  hyphenate: false,
)
#set par(leading: 0.62em, spacing: 1.05em)
#set page(
  paper: "a4",
  margin: (x: 25mm, top: 24mm, bottom: 26mm),
  footer: context text(8.5pt, quiet)[
    #report.signature #h(1fr) #counter(page).display("1 / 1", both: true)
  ],
)
#show title: set text(22pt)
#show title: set par(leading: 0.45em)
#show heading: set text(accent)
#show heading.where(level: 1): set text(14.5pt)
#show heading.where(level: 1): set block(above: 1.6em, below: 0.75em)
#show heading.where(level: 2): set text(11.5pt, ink)
#show heading.where(level: 2): set block(above: 1.4em, below: 0.7em)
#show link: set text(accent)
#set footnote.entry(separator: line(length: 25%, stroke: 0.5pt + rule), indent: 0pt, gap: 0.55em)
#show footnote.entry: set text(8.5pt)
#show footnote.entry: set par(leading: 0.5em)
#show footnote: set text(accent)
#set list(spacing: 0.95em, body-indent: 0.7em)
#set enum(spacing: 0.95em, body-indent: 0.7em)

// A path or a hash has no spaces, and would run off the page or over the next cell.
#let breakable(words, longest) = {
  if words.split(" ").all(word => word.len() < longest) { return words }
  let unbroken = "[!-~\\p{Latin}\\p{Greek}\\p{Cyrillic}]{" + str(longest) + ",}"
  show regex(unbroken): long => long.text.clusters().join(box())
  words
}

#let span(one, longest) = {
  let words = breakable(one.text, longest)
  if one.link != none { link(one.link, words) }
  else if one.style == "strong" { strong(words) }
  else if one.style == "quiet" { text(quiet, words) }
  else if one.style == "struck" { strike(words) }
  else if one.style in report.flags {
    let (fore, back) = report.flags.at(one.style).map(rgb)
    let label = text(7.5pt, fore, weight: "bold", tracking: 0.4pt, one.text)
    box(fill: back, inset: (x: 3.5pt), outset: (y: 2.8pt), radius: 2pt, label)
  } else { words }
}

#let inlines(all, longest) = for (index, one) in all.enumerate() {
  if "note" in one {
    if index > 0 and "note" in all.at(index - 1) { text(accent, super(",")) }
    footnote(h(0.3em) + inlines(one.note, 60))
  } else { span(one, longest) }
}

#let paragraph(one, longest: 45) = {
  set text(dir: if one.rtl { rtl } else { ltr })
  let words = inlines(one.inlines, longest)
  let whole = block.with(width: 100%)
  if one.role == "title" { whole(below: 1.1em, title(words)) }
  else if one.role == "subtitle" {
    let underline = (bottom: 0.6pt + rule)
    whole(stroke: underline, inset: (bottom: 0.9em), below: 1.3em, text(12pt, quiet, words))
  }
  else if one.role == "heading" { heading(level: 1, words) }
  else if one.role == "subheading" { heading(level: 2, words) }
  else if one.role == "callout" { whole(fill: ground, inset: 9pt, radius: 2pt, text(10pt, words)) }
  else if one.role == "finding" { whole(above: 1.25em, below: 0.7em, sticky: one.leads == "detail", words) }
  else if one.role == "detail" {
    let bar = (left: 1.2pt + rule)
    whole(stroke: bar, inset: (left: 9pt, y: 3.5pt), above: 0pt, below: 0pt, text(9.5pt, words))
  }
  else if one.role == "entry" { text(10pt, par(hanging-indent: 2.2em, spacing: 0.85em, words)) }
  else if one.role == "small" {
    whole(above: if one.follows == "small" { 0.8em } else { 2.4em }, text(8.5pt, quiet, words))
  }
  else { par(words) }
}

#let grid-of(rows) = {
  let columns = rows.first().len() - 1
  let cell = paragraph.with(longest: int(64 / (columns + 0.8)))
  set text(9.5pt)
  set par(leading: 0.55em)
  block(above: 1.2em, below: 1.6em, table(
    columns: (report.label_share * 100%,) + (1fr,) * columns,
    inset: (x: 6pt, y: 7pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { 0.4pt + rule }),
    fill: (_, y) => if y == 0 { ground },
    table.header(..rows.first().map(cell)),
    ..rows.slice(1).flatten().map(cell),
  ))
}

#for (index, one) in blocks.enumerate() {
  if one.role == "table" { grid-of(one.rows) }
  else if "items" in one {
    set text(dir: if one.rtl { rtl } else { ltr })
    let items = one.items.map(item => paragraph(item.first()) + if item.len() > 1 {
      block(above: 0.7em, item.slice(1).map(paragraph).join())
    })
    if one.role == "numbers" { enum(tight: false, ..items) } else { list(tight: false, ..items) }
  } else {
    let next = blocks.at(index + 1, default: (role: none))
    paragraph(one + (follows: blocks.at(index - 1).role, leads: next.role))
  }
}
