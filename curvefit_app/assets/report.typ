// The layout of the PDF report. export/report.py gives the content as JSON, whose strings Typst
// shows as they are. Never `eval` them, and import no package: that would need the network.

#let report = json(bytes(sys.inputs.report))

#let accent = rgb("#1F4E79")
#let grey = rgb("#555555")
#let rule = 0.4pt + rgb("#BBBBBB")
#let size = 7.5pt
#let body-width = 176mm
#let body-height = 266mm

#set document(title: report.title, author: report.program)
#set text(font: "DejaVu Sans", size: size, fill: rgb("#1A1A1A"), ligatures: false, overhang: false)
#set par(leading: 0.55em, spacing: 0.75em)
#set block(spacing: 0.75em)
#set page(
  paper: "a4",
  margin: (x: (210mm - body-width) / 2, top: 14mm, bottom: 283mm - body-height),
  footer: context {
    set text(fill: grey, size: 0.9 * size)
    let number = [Page #counter(page).display() of #counter(page).final().first()]
    grid(columns: (auto, 1fr, auto), gutter: 2em, report.program, report.source, number)
  },
)
#show heading: it => block(
  above: 1.5 * size,
  below: 0.7 * size,
  width: 100%,
  inset: (bottom: 0.4 * size),
  stroke: (bottom: 0.6pt + accent),
  sticky: true,
  text(size: 1.15 * size, fill: accent, it.body),
)

// Users' text, ready for the page. A word of more than `longest` characters may break anywhere, or
// it would run over its neighbours. Right-to-left words are closed with a left-to-right mark, or
// they would reverse the terms of an equation that follows them.
#let right-to-left = "[\p{Hebrew}\p{Arabic}\p{Syriac}\p{Thaana}\p{Nko}]"
#let right-to-left-words = regex(right-to-left + "(?:[\p{M} ]*" + right-to-left + ")*\p{M}*")
#let typeset(string, longest: 70) = (
  string
    .replace(regex("\S{" + str(longest + 1) + ",}"), word => word.text.clusters().join("\u{200B}"))
    .replace(right-to-left-words, words => words.text + "\u{200E}")
)

#let paragraphs(strings) = for string in strings { par(typeset(string)) }

#let results-table(data) = {
  // Numbers never wrap, so a table with many columns gets smaller text. Widths are in ems.
  let narrowest = data.numeric.enumerate().map(((i, numeric)) => {
    let longest = calc.max(..data.rows.map(row => row.at(i).len()))
    let heading = calc.max(..data.header.at(i).split(" ").map(word => word.clusters().len()))
    1.3 + 0.62 * calc.max(calc.min(heading, 16), if numeric { longest } else { calc.min(longest, 16) })
  })
  set text(size: calc.min(size, body-width / narrowest.sum()))
  let cell(string, numeric) = if numeric { box(string) } else { typeset(string, longest: 16) }
  table(
    columns: data.header.len(),
    inset: (x: 0.65em, y: 0.33em),
    align: (x, y) => (if data.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
    stroke: (_, y) => if y == 0 { (bottom: rule) },
    fill: (_, y) => if y > 0 {
      if data.flagged.at(y - 1) { rgb("#FDE9DC") } else if calc.even(y) { rgb("#F4F6F9") }
    },
    table.header(..data.header.map(name => text(fill: grey, typeset(name, longest: 16)))),
    ..data.rows.map(row => row.zip(data.numeric).map(pair => cell(..pair))).flatten(),
  )
}

// One function for each kind of block, under the tag that report.py gives it.
#let layouts = (
  figure: it => {
    align(center, image(bytes(it.svg), format: "svg", width: it.at("width", default: 100%)))
    text(size: 0.9 * size, fill: grey, it.caption)
  },
  text: it => text(size: if it.prominent { 1.2 * size } else { size }, paragraphs(it.paragraphs)),
  verdict: it => for (passed, words) in it.lines {
    let ground = rgb(if passed { "#DFF3E4" } else { "#FDE5DF" })
    block(width: 100%, inset: 0.6em, spacing: 0.4em, fill: ground, strong(typeset(words)))
  },
  table: it => {
    if it.table.rows != () { results-table(it.table) }
    paragraphs(it.table.notes)
  },
  plate: it => block(breakable: false, {
    set text(size: 0.75 * size)
    let count = it.rows.first().last().len()
    let well((label, fill, dark, excluded)) = table.cell(fill: rgb(fill), {
      set text(fill: white) if dark
      if excluded { strike[#label ×] } else { box(typeset(label)) }
    })
    table(
      columns: (2em,) + (1fr,) * count,
      align: center,
      inset: (x: 0pt, y: 0.4em),
      stroke: (x, y) => if x > 0 and y > 0 { rule },
      [],
      ..range(1, count + 1).map(str),
      ..it.rows.map(((letters, wells)) => (letters, wells.map(well))).flatten(),
    )
    for (colour, meaning) in it.legend [#text(fill: rgb(colour))[■] #meaning #h(1em)]
    [× excluded]
  }),
  numbers: it => grid(
    columns: (1fr, 1fr, 1fr),
    gutter: 3em,
    ..it.pairs.chunks(calc.ceil(it.pairs.len() / 3)).map(pairs => grid(
      columns: (1fr, auto),
      align: (left, right),
      row-gutter: 0.6em,
      ..pairs.map(((name, value)) => (text(fill: grey, name), value)).flatten(),
    )),
  ),
  facts: it => grid(
    columns: (9em, 1fr),
    gutter: 0.6em,
    ..it.pairs.map(((name, fact)) => (text(fill: grey, typeset(name, longest: 14)), typeset(fact))).flatten(),
  ),
)

#let body(figure-width) = {
  block(text(size: 14pt, weight: "bold", fill: accent, typeset(report.title, longest: 40)))
  block(above: 1.1em, below: 1.2em, text(size: 9pt, fill: grey, typeset(report.subtitle)))
  for it in report.blocks {
    if it.heading != "" { heading(it.heading) }
    block(width: 100%, layouts.at(it.type)(it + (width: figure-width)))
  }
}

// The figure shrinks a little if that keeps the report to one page. Measuring is as slow as laying
// out, so it is not tried when the tables alone are too long.
#let table-rows = report.blocks.filter(it => it.type == "table").map(it => it.table.rows.len())
#context {
  let fits(width) = measure(body(width), width: body-width).height <= body-height
  let width = if table-rows.sum(default: 0) < 50 { (100%, 90%, 80%, 70%, 60%).find(fits) }
  body(if width == none { 100% } else { width })
}
